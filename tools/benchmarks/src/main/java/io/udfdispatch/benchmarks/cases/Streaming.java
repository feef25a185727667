package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.cases.Setup.Language.JAVA;
import static io.udfdispatch.benchmarks.report.Unit.BYTES_PER_SECOND;

import io.udfdispatch.benchmarks.cases.Setup.Language;
import io.udfdispatch.benchmarks.cases.Setup.Route;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.echo.Echo;
import io.udfdispatch.benchmarks.echo.VectorEcho;
import io.udfdispatch.benchmarks.measure.Sample;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.measure.Side;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Unit;
import java.util.ArrayList;
import java.util.List;

/** Batches through a function that returns them, in a session that stays open. */
final class Streaming {
  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;

  private record Point(String title, int batchBytes, int sessions, Schedule schedule) {}

  private Streaming() {}

  static List<Comparison> throughput(Setup setup, Language language, Route route, double target)
      throws Exception {
    List<Echo> echoes =
        new ArrayList<>(List.of(setup.ours(language, route), setup.stock(language)));
    if (language == JAVA && route == Route.PROCESS) {
      echoes.add(setup.bareMemory());
    }
    List<Sample> samples = setup.schedule().compare(sides(echoes, MIB, 1));
    String work = "1 MiB batches, %s, %s".formatted(language.title, route.title);
    List<Comparison> lines = new ArrayList<>();
    lines.add(speed(work, samples.get(0), language.stock, samples.get(1)).withTarget(target));
    if (samples.size() > 2) {
      lines.add(speed(work, samples.get(0), "bare shared memory", samples.get(2)));
    }
    return lines;
  }

  static List<Comparison> inSandbox(Setup setup) throws Exception {
    List<Comparison> lines = new ArrayList<>();
    for (Language language : Language.values()) {
      List<Echo> echoes =
          List.of(
              setup.ours(language, setup.sandboxed(language)), setup.ours(language, Route.GRPC));
      List<Sample> samples = setup.schedule().compare(sides(echoes, MIB, 1));
      String work = "1 MiB batches, " + language.title + ", `sandbox`";
      lines.add(speed(work, samples.get(0), Route.GRPC.title, samples.get(1)).withTarget(1));
    }
    return lines;
  }

  static List<Comparison> remote(Setup setup) throws Exception {
    List<Echo> echoes = List.of(setup.ours(JAVA, setup.remoteWorker()), setup.stock(JAVA));
    List<Sample> samples = setup.schedule().compare(sides(echoes, MIB, 1));
    String work = "1 MiB batches, Java, `grpc-remote` on a Unix socket";
    return List.of(speed(work, samples.get(0), JAVA.stock, samples.get(1)));
  }

  static List<Comparison> onVectors(Setup setup) throws Exception {
    DispatcherEcho ours = setup.ours(JAVA, Route.PROCESS);
    List<Comparison> lines = new ArrayList<>();
    Echo stock = setup.stock(JAVA);
    for (int bytes : List.of(KIB, MIB)) {
      List<Sample> samples =
          setup.schedule().compare(new VectorEcho(ours, bytes), stock.throughput(bytes, 1));
      String work = size(bytes) + " batches as vectors, Java, " + Route.PROCESS.title;
      lines.add(speed(work, samples.get(0), JAVA.stock, samples.get(1)));
    }
    return lines;
  }

  static List<Comparison> roundTrip(Setup setup, double target) throws Exception {
    List<Sample> samples =
        setup
            .schedule()
            .compare(
                setup.ours(JAVA, Route.PROCESS).roundTrip(KIB), setup.stock(JAVA).roundTrip(KIB));
    String work = "1 KiB round trip, Java, " + Route.PROCESS.title;
    return List.of(
        Comparison.ofSpeed(work, Unit.SECONDS, samples.get(0), JAVA.stock, samples.get(1))
            .withTarget(target));
  }

  static List<Comparison> bySize(Setup setup) throws Exception {
    List<Point> points = new ArrayList<>();
    for (int bytes : List.of(KIB, 16 * KIB, 256 * KIB, 4 * MIB, 64 * MIB)) {
      // Full warm-ups: the JIT compiles during the first size, and heaps grow during the last.
      Schedule schedule =
          bytes == KIB || bytes == 64 * MIB ? setup.schedule() : setup.schedule().shortened();
      points.add(new Point(size(bytes) + " batches", bytes, 1, schedule));
    }
    return curve(setup, points);
  }

  static List<Comparison> bySessions(Setup setup) throws Exception {
    List<Point> points = new ArrayList<>();
    for (int count : List.of(1, 4, 16, 64)) {
      // More sessions take more workers, each of which has its own code to compile.
      Schedule schedule =
          count == 4
              ? setup.schedule().shortened()
              : setup.schedule().withLongerWarmUp(Math.max(1, count / 16));
      points.add(new Point(count + " at once, 64 KiB batches", 64 * KIB, count, schedule));
    }
    List<Comparison> lines = new ArrayList<>(curve(setup, points));
    for (Route route : Route.values()) {
      Echo ours = setup.ours(JAVA, route);
      List<Sample> samples =
          setup
              .schedule()
              .withLongerWarmUp(2)
              .compare(ours.throughput(64 * KIB, 64), ours.throughput(64 * KIB, 1));
      String work = "64 sessions against one, " + route.title;
      lines.add(speed(work, samples.get(0), "one session", samples.get(1)).withTarget(0.8));
    }
    return lines;
  }

  private static List<Comparison> curve(Setup setup, List<Point> points) throws Exception {
    List<Echo> echoes =
        List.of(setup.ours(JAVA, Route.GRPC), setup.ours(JAVA, Route.PROCESS), setup.stock(JAVA));
    List<Comparison> lines = new ArrayList<>();
    for (Point point : points) {
      Side[] sides = sides(echoes, point.batchBytes(), point.sessions());
      List<Sample> samples = point.schedule().compare(sides);
      for (Route route : Route.values()) {
        Sample ours = samples.get(route == Route.GRPC ? 0 : 1);
        Comparison line =
            speed(point.title() + ", " + route.title, ours, JAVA.stock, samples.get(2));
        lines.add(
            route == Route.PROCESS && point.batchBytes() == 64 * MIB ? line.withTarget(5) : line);
      }
    }
    return lines;
  }

  private static Side[] sides(List<Echo> echoes, int batchBytes, int sessions) {
    return echoes.stream().map(echo -> echo.throughput(batchBytes, sessions)).toArray(Side[]::new);
  }

  private static Comparison speed(String work, Sample ours, String against, Sample baseline) {
    return Comparison.ofSpeed(work, BYTES_PER_SECOND, ours, against, baseline);
  }

  private static String size(int bytes) {
    return bytes < MIB ? bytes / KIB + " KiB" : bytes / MIB + " MiB";
  }
}
