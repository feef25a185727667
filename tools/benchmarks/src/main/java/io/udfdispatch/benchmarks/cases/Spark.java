package io.udfdispatch.benchmarks.cases;

import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Json;
import java.io.IOException;
import java.util.List;

/** Jobs beside PySpark's own workers. They are driven from Python, as their users do it. */
final class Spark {
  private Spark() {}

  static List<Comparison> jobs(Setup setup) throws IOException, InterruptedException {
    ProcessBuilder script =
        new ProcessBuilder(
                setup.inCheckout("itests/spark/python.sh"), setup.script("spark_bench.py"))
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    if (setup.schedule().equals(Schedule.GLANCE)) {
      script.command().add("--glance");
    }
    script
        .environment()
        .put("PYTHONPATH", setup.inCheckout("hosts/spark/target/python/target/udf-python"));
    try (ChildProcess child = new ChildProcess(script)) {
      return Json.readComparisons(child.output());
    }
  }
}
