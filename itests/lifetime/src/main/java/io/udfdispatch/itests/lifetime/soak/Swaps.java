package io.udfdispatch.itests.lifetime.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.fixtures.Swapper;
import io.udfdispatch.itests.lifetime.Workers;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Version;

/** Replaces each dispatcher bundle, in both ways, while the callers go on. */
final class Swaps {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private record Target(String dispatcher, Swapper swapper) {}

  private final DispatcherManager manager;
  private final Results results;
  private final List<Target> targets;

  Swaps(BundleContext context, DispatcherManager manager, Results results) {
    this.manager = manager;
    this.results = results;
    targets =
        List.of(
            new Target("grpc-direct", new Swapper(context, "io.udfdispatch.grpc")),
            new Target("process", new Swapper(context, "io.udfdispatch.process")));
  }

  /** The container keeps other files for a bundle that has been updated than for a fresh one. */
  void warmUp() throws IOException, BundleException {
    for (Target target : targets) {
      target.swapper().updateInPlace();
    }
  }

  /** Swaps each bundle that many times side by side, and as often in place. */
  void run(int rounds) throws IOException, BundleException {
    for (int round = 0; round < rounds; round++) {
      for (Target target : targets) {
        awaitUse(target);
        Bundle old = target.swapper().installBeside();
        String version = old.getVersion().toString();
        await("sessions still use " + old, () -> !versionsInUse(target).contains(version));
        target.swapper().uninstall(old);
      }
      for (Target target : targets) {
        awaitUse(target);
        target.swapper().updateInPlace();
      }
    }
  }

  void checkCollection() throws IOException {
    System.out.println();
    for (Target target : targets) {
      List<Version> left = target.swapper().awaitCollection();
      System.out.printf(
          Locale.ROOT,
          "%s: %d of %d replaced class loaders are left%n",
          target.dispatcher(),
          left.size(),
          target.swapper().retired());
      if (!left.isEmpty()) {
        results.fault("versions of " + target.dispatcher() + " were not collected: " + left);
        dumpHeap(target.dispatcher());
      }
    }
  }

  /** What holds a class loader may not show again in the next run. */
  private static void dumpHeap(String name) throws IOException {
    Path dump = Workers.ownCode().resolveSibling(name + ".hprof");
    Files.deleteIfExists(dump);
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpHeap(dump.toString(), /* live= */ true);
    System.out.println("The heap is in " + dump);
  }

  /** So that every version has served, and every swap meets an open session. */
  private void awaitUse(Target target) {
    String version = target.swapper().version();
    await(
        "no session uses " + target.dispatcher() + " " + version,
        () ->
            results.hasServed(target.dispatcher(), version)
                && versionsInUse(target).contains(version));
  }

  private List<String> versionsInUse(Target target) {
    return manager.snapshot().sessions().stream()
        .map(session -> session.dispatcher().factory())
        .filter(factory -> factory.name().equals(target.dispatcher()))
        .map(FactoryInfo::version)
        .toList();
  }

  private static void await(String otherwise, BooleanSupplier condition) {
    boolean held =
        Deadline.after(PATIENCE)
            .await(
                nanos -> {
                  MILLISECONDS.sleep(20);
                  return condition.getAsBoolean();
                });
    if (!held) {
      throw new IllegalStateException("After " + PATIENCE.toSeconds() + " s, " + otherwise);
    }
  }
}
