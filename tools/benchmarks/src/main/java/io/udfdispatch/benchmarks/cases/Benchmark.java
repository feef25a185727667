package io.udfdispatch.benchmarks.cases;

import static io.udfdispatch.benchmarks.cases.Setup.Language.JAVA;
import static io.udfdispatch.benchmarks.cases.Setup.Language.PYTHON;
import static io.udfdispatch.benchmarks.cases.Setup.Route.GRPC;
import static io.udfdispatch.benchmarks.cases.Setup.Route.PROCESS;

import io.udfdispatch.benchmarks.report.Comparison;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a name on the command line selects. */
@FunctionalInterface
public interface Benchmark {
  List<Comparison> run(Setup setup) throws Exception;

  /** By name, in their usual order. */
  static Map<String, Benchmark> all() {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("java-grpc", setup -> Streaming.throughput(setup, JAVA, GRPC, 2));
    all.put("java-process", setup -> Streaming.throughput(setup, JAVA, PROCESS, 15));
    all.put("python-grpc", setup -> Streaming.throughput(setup, PYTHON, GRPC, 1.3));
    all.put("python-process", setup -> Streaming.throughput(setup, PYTHON, PROCESS, 6));
    all.put("sandbox", Streaming::inSandbox);
    all.put("remote", Streaming::remote);
    all.put("vectors", Streaming::onVectors);
    all.put("round-trip", setup -> Streaming.roundTrip(setup, 3));
    all.put("open-grpc", setup -> Opening.onWarmPool(setup, GRPC, 100));
    all.put("open-process", setup -> Opening.onWarmPool(setup, PROCESS, 300));
    all.put("spare", setup -> Opening.onSpare(setup, 30));
    all.put("handles", Handles::besideSidecar);
    all.put("run", setup -> CommandLine.smallFile(setup, 5));
    all.put("styles", Styles::besidePandas);
    all.put("tables", LargeTables::besideDuckDb);
    all.put("rejects", FunctionFlags::withoutFailures);
    all.put("async", FunctionFlags::asyncCalls);
    for (String name : List.of("rows", "groups", "small", "shapes", "memory")) {
      all.put("spark-" + name, setup -> Spark.jobs(setup, name));
    }
    all.put("spark-comet", Spark::besideComet);
    all.put("idle", Idling::workers);
    all.put("batch-sizes", Streaming::bySize);
    all.put("sessions", Streaming::bySessions);
    all.put("scopes", Scopes::byNumber);
    all.put("file-size", setup -> CommandLine.tenTimesTheFile(setup, 11, 1.1));
    return all;
  }
}
