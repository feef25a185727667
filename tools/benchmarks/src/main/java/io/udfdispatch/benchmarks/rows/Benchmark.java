package io.udfdispatch.benchmarks.rows;

import static io.udfdispatch.benchmarks.rows.Lab.Language.JAVA;
import static io.udfdispatch.benchmarks.rows.Lab.Language.PYTHON;
import static io.udfdispatch.benchmarks.rows.Lab.Route.GRPC;
import static io.udfdispatch.benchmarks.rows.Lab.Route.PROCESS;

import io.udfdispatch.benchmarks.report.Comparison;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a name on the command line selects. */
@FunctionalInterface
public interface Benchmark {
  List<Comparison> run(Lab lab) throws Exception;

  /** By name, in their usual order. */
  static Map<String, Benchmark> all() {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("java-grpc", lab -> Streaming.throughput(lab, JAVA, GRPC, 2));
    all.put("java-process", lab -> Streaming.throughput(lab, JAVA, PROCESS, 12));
    all.put("python-grpc", lab -> Streaming.throughput(lab, PYTHON, GRPC, 1.3));
    all.put("python-process", lab -> Streaming.throughput(lab, PYTHON, PROCESS, 6));
    all.put("round-trip", lab -> Streaming.roundTrip(lab, 3));
    all.put("open-grpc", lab -> Opening.onWarmPool(lab, GRPC, 100));
    all.put("open-process", lab -> Opening.onWarmPool(lab, PROCESS, 300));
    all.put("spare", lab -> Opening.onSpare(lab, 30));
    all.put("run", lab -> CommandLine.smallFile(lab, 5));
    all.put("spark", Spark::jobs);
    all.put("idle", Idling::workers);
    all.put("batch-sizes", Streaming::bySize);
    all.put("sessions", Streaming::bySessions);
    all.put("scopes", Scopes::byNumber);
    all.put("file-size", lab -> CommandLine.tenTimesTheFile(lab, 11, 1.1));
    return all;
  }
}
