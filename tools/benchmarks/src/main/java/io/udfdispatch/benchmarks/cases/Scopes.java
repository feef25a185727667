package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.cases.Setup.Language.JAVA;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a scope's whole life costs, among more and more others. They share one remote worker, since
 * a local one serves a single scope, and starting it would hide all else.
 */
final class Scopes {
  private Scopes() {}

  static List<Comparison> byNumber(Setup setup) throws Exception {
    List<Integer> counts =
        setup.schedule().equals(Schedule.GLANCE)
            ? List.of(10, 100)
            : List.of(10, 100, 1_000, 10_000);
    WorkerSpecification worker = remoteWorker(setup);
    List<Side> sides = new ArrayList<>();
    for (int count : counts) {
      sides.add(among(count, setup.ours(JAVA, worker)));
    }
    List<Sample> samples = setup.schedule().compare(sides.toArray(Side[]::new));
    List<Comparison> lines = new ArrayList<>();
    for (int index = 1; index < counts.size(); index++) {
      String work =
          String.format(
              Locale.ROOT, "A new scope's session and release, among %,d", counts.get(index));
      lines.add(
          Comparison.ofCost(work, Unit.SECONDS, samples.get(index), "among 10", samples.get(0)));
    }
    return lines;
  }

  /** Each scope that comes takes the place of the oldest, so none is idle for long. */
  private static Side among(int count, DispatcherEcho echo) {
    Batch batch = new Batch(1024);
    for (int number = 0; number < count; number++) {
      echo.once(scope(number), batch);
    }
    AtomicLong oldest = new AtomicLong();
    return Side.timing(
        () -> {
          echo.once(scope(oldest.get() + count), batch);
          echo.manager().release(scope(oldest.getAndIncrement()));
        });
  }

  private static WorkerScope scope(long number) {
    return WorkerScope.named("tenant-" + number);
  }

  private static WorkerSpecification remoteWorker(Setup setup) throws IOException {
    Path token = setup.newFile(".token");
    Files.createFile(
        token, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(token, UUID.randomUUID().toString());
    String address = "unix:" + setup.newFile(".sock");
    List<String> command = new ArrayList<>(setup.runner(JAVA).words());
    command.addAll(List.of("--listen", address, "--token-file", token.toString()));
    setup.atEnd(ChildProcess.startServer(new ProcessBuilder(command))::close);
    return WorkerSpecification.builder()
        .supportsReuse(true)
        .supportsConcurrentUdfs(true)
        .property(WorkerSpecification.WORKER, "remote")
        .property("remote.addresses", address)
        .property("remote.tokenFile", token.toString())
        .property("remote.shared", "true")
        .build();
  }
}
