package io.udfdispatch.benchmarks.rows;

import io.udfdispatch.benchmarks.measure.Child;
import io.udfdispatch.benchmarks.measure.Pace;
import io.udfdispatch.benchmarks.report.Comparison;
import io.udfdispatch.benchmarks.report.Json;
import java.io.IOException;
import java.util.List;

/** Jobs beside PySpark's own workers. They are driven from Python, as their users do it. */
final class Spark {
  private Spark() {}

  static List<Comparison> jobs(Lab lab) throws IOException, InterruptedException {
    ProcessBuilder script =
        new ProcessBuilder(lab.inCheckout("itests/spark/python.sh"), lab.script("spark_bench.py"))
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    if (lab.pace().equals(Pace.GLANCE)) {
      script.command().add("--glance");
    }
    script
        .environment()
        .put("PYTHONPATH", lab.inCheckout("hosts/spark/target/python/target/udf-python"));
    try (Child child = new Child(script)) {
      return Json.readComparisons(child.output());
    }
  }
}
