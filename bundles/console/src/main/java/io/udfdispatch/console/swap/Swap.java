package io.udfdispatch.console.swap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Secrets;
import io.udfdispatch.console.view.Specifications;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.UnusableJarException;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.RefusedException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.startlevel.BundleStartLevel;

/** One swap: install, check, drain, uninstall. */
final class Swap {
  private static final Duration COME_UP = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(200);

  private final Plan plan;
  private final Host host;
  private final Threads threads;
  private final CountDownLatch closed;
  private final OutgoingBundles outgoing;
  private final Consumer<String> progress;

  /** The old version's specifications, each with its dispatcher's name. Those in use come first. */
  private final Map<WorkerSpecification, String> served = new LinkedHashMap<>();

  private final Set<WorkerSpecification> inUse = new HashSet<>();

  Swap(
      Plan plan,
      Host host,
      Threads threads,
      CountDownLatch closed,
      OutgoingBundles outgoing,
      Consumer<String> progress) {
    this.plan = plan;
    this.host = host;
    this.threads = threads;
    this.closed = closed;
    this.outgoing = outgoing;
    this.progress = progress;
  }

  /** Throws {@link UnusableJarException} only if nothing has changed. */
  void run(BundleContext context, Duration patience) throws UnusableJarException {
    noteSpecifications();
    Bundle fresh =
        plan.installed().isPresent()
            ? plan.installed().get()
            : plan.jar().install(context, plan.location());
    boolean checked = false;
    try {
      int level = plan.old().get(0).adapt(BundleStartLevel.class).getStartLevel();
      fresh.adapt(BundleStartLevel.class).setStartLevel(level);
      Bundles.start(context, fresh);
      checkDispatchers(context, fresh);
      outgoing.add(plan.old());
      outgoing.remove(List.of(fresh));
      checkTakesOver(fresh);
      checked = true;
      progress.accept(
          "%s is up, and offers %s."
              .formatted(plan.jar(), String.join(", ", Bundles.dispatchers(fresh).keySet())));
      drain(fresh, patience);
    } catch (InterruptedException e) {
      // Gogo drops what an interrupted command throws, and closes its output if the flag is set.
      progress.accept(
          checked || (plan.installed().isPresent() && plan.isRemovable())
              ? "Version %s takes new sessions, and %s finishes its own. Run the command again to complete the swap."
                  .formatted(plan.jar().version(), plan.oldVersions())
              : remove(fresh));
      Thread.currentThread().interrupt();
      throw new RefusedException("The swap was interrupted.");
    } catch (UnusableJarException | RefusedException e) {
      throw rollBack(fresh, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      throw rollBack(fresh, e.toString());
    }
    plan.old().forEach(this::retire);
    outgoing.remove(plan.old());
  }

  private DispatcherManager manager() {
    return host.manager().orElseThrow(() -> new RefusedException(Host.NO_MANAGER));
  }

  private void noteSpecifications() {
    DispatcherManager manager = manager();
    for (Snapshot.Dispatcher dispatcher : manager.snapshot().dispatchers()) {
      if (plan.isOld(dispatcher.factory())) {
        served.put(dispatcher.specification(), dispatcher.factory().name());
        inUse.add(dispatcher.specification());
      }
    }
    Specifications.of(host).files().stream()
        .flatMap(file -> file.inUse().stream())
        .forEach(
            named ->
                manager
                    .explain(named)
                    .chosen()
                    .filter(plan::isOld)
                    .ifPresent(factory -> served.putIfAbsent(named, factory.name())));
  }

  private void checkDispatchers(BundleContext context, Bundle fresh) throws InterruptedException {
    Deadline deadline = Deadline.after(COME_UP);
    while (!missing(fresh).isEmpty() && !deadline.hasPassed()) {
      pause();
    }
    for (Map.Entry<String, ServiceReference<?>> factory : Bundles.dispatchers(fresh).entrySet()) {
      Optional<WorkerSpecification> sample =
          served.keySet().stream()
              .filter(each -> factory.getKey().equals(served.get(each)))
              .findFirst();
      FactoryCheck.run(
          context, threads, factory.getValue(), sample, sample.filter(inUse::contains).isPresent());
    }
  }

  private List<String> missing(Bundle fresh) {
    Set<String> offered = Bundles.dispatchers(fresh).keySet();
    return plan.names().stream().filter(name -> !offered.contains(name)).toList();
  }

  /** Repeated until the end, since the manager passes over a version that fails its sessions. */
  private void checkTakesOver(Bundle fresh) {
    List<String> missing = missing(fresh);
    if (!missing.isEmpty()) {
      throw new RefusedException(
          "it does not offer the dispatcher %s. The container's log may have the reason."
              .formatted(String.join(" or ", missing)));
    }
    DispatcherManager manager = manager();
    served.forEach(
        (specification, name) -> {
          Selection selection = manager.explain(specification);
          if (selection.chosen().map(plan::isOld).orElse(true)) {
            throw new RefusedException(
                "it does not take over %s, as %s."
                    .formatted(
                        Specifications.of(host).label(specification),
                        Secrets.hide(specification, reason(selection, name))));
          }
        });
  }

  private String reason(Selection selection, String name) {
    return selection.candidates().stream()
        .filter(each -> each.factory().name().equals(name) && !plan.isOld(each.factory()))
        .map(Selection.Candidate::reason)
        .findFirst()
        .orElse("the manager cannot use its service");
  }

  private void drain(Bundle fresh, Duration patience) throws InterruptedException {
    Deadline deadline = Deadline.after(patience);
    long left = oldSessions();
    if (left > 0 && !patience.isZero()) {
      progress.accept(
          "Waiting up to %s for %s on %s."
              .formatted(
                  Words.duration(patience), Words.count(left, "session"), plan.oldVersions()));
    }
    while (left > 0 && !deadline.hasPassed()) {
      pause();
      checkTakesOver(fresh);
      left = oldSessions();
    }
    checkTakesOver(fresh);
    if (left > 0) {
      progress.accept(
          "The wait is over with %s left, to be cancelled after drainTimeMillis."
              .formatted(Words.count(left, "session")));
    }
  }

  private long oldSessions() {
    return manager().snapshot().sessions().stream()
        .filter(session -> plan.isOld(session.dispatcher().factory()))
        .count();
  }

  private void pause() throws InterruptedException {
    if (closed.await(POLL.toNanos(), NANOSECONDS)) {
      throw new InterruptedException("The console has stopped.");
    }
  }

  private void retire(Bundle old) {
    uninstall(old)
        .ifPresent(
            problem -> {
              throw new RefusedException(
                  "Version %s serves. %s".formatted(plan.jar().version(), problem));
            });
    progress.accept("Uninstalled " + Bundles.describe(old) + ".");
  }

  private RefusedException rollBack(Bundle fresh, String reason) {
    return new RefusedException(
        "Cannot swap to %s: %s\n%s".formatted(plan.jar(), reason, remove(fresh)));
  }

  /** Undoes the swap, and returns a sentence that says which one serves now. */
  private String remove(Bundle fresh) {
    outgoing.remove(plan.old());
    if (plan.old().stream().allMatch(old -> old.getState() == Bundle.UNINSTALLED)) {
      return "Version %s stays, since %s has been uninstalled meanwhile."
          .formatted(plan.jar().version(), plan.oldVersions());
    }
    if (!plan.isRemovable()) {
      return "Version %s stays installed, and %s serves as before."
          .formatted(plan.jar().version(), plan.oldVersions());
    }
    return uninstall(fresh)
        .orElse(
            "Version %s has been removed, and %s serves as before."
                .formatted(plan.jar().version(), plan.oldVersions()));
  }

  /** Returns what went wrong. */
  private static Optional<String> uninstall(Bundle bundle) {
    boolean interrupted = Thread.interrupted();
    try {
      if (bundle.getState() != Bundle.UNINSTALLED) {
        bundle.uninstall();
      }
      return Optional.empty();
    } catch (BundleException | IllegalStateException e) {
      return Optional.of(
          "Uninstall bundle %d yourself, as that failed: %s"
              .formatted(bundle.getBundleId(), e.getMessage()));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
