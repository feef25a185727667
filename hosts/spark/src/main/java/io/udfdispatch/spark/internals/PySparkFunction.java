package io.udfdispatch.spark.internals;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.spark.function.SparkFunction;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.api.python.PythonUtils;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.OptionConverters;
import scala.reflect.ClassTag;

/**
 * A function that PySpark has pickled, with what PySpark's own worker would be told. The Python
 * worker's package {@code executor} reads the keys that are written here.
 *
 * @param interpreter is the session's choice, if it has made one, and otherwise the function's
 * @param artifacts the folder of the session's own files, below Spark's; empty if it has none
 */
record PySparkFunction(
    String name,
    String format,
    PythonFunction pickled,
    String interpreter,
    Map<String, String> conf,
    String artifacts)
    implements SparkFunction {
  private static final String KEY = "udfdispatch.pyspark.";

  /** They change how pandas data becomes Arrow's. */
  private static final List<String> CONVERSION_SETTINGS =
      List.of(
          "spark.sql.execution.pandas.convertToArrowArraySafely",
          "spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName");

  /** Spark adds one of its jars, which has no Python in it, and slows each import down. */
  private static final String PYSPARK_PATH =
      Stream.of(PythonUtils.sparkPythonPath().split(File.pathSeparator))
          .filter(path -> !path.endsWith(".jar"))
          .collect(Collectors.joining(File.pathSeparator));

  static PySparkFunction of(String name, boolean takesFrames, PythonFunction pickled) {
    String format = takesFrames ? "pyspark-map-in-pandas" : "pyspark-map-in-arrow";
    return new PySparkFunction(name, format, pickled, pickled.pythonExec(), Map.of(), "");
  }

  /** Adds the settings of the query that is starting on this thread of the driver. */
  PySparkFunction inCurrentQuery(SQLConf query) {
    Map<String, String> settings = new HashMap<>();
    CONVERSION_SETTINGS.forEach(key -> settings.put(key, query.getConfString(key)));
    String folder = Sessions.artifactsOfCurrentQuery().orElse("");
    String chosen =
        OptionConverters.toJava(query.pysparkWorkerPythonExecutable()).orElse(interpreter);
    return new PySparkFunction(name, format, pickled, chosen, settings, folder);
  }

  /** Spark's strings may hold any bytes, and PySpark lets a function pass them on. */
  @Override
  public boolean needsValidValues() {
    return false;
  }

  @Override
  public Invocation invocation(String timeZone, PythonWorker python) {
    byte[] command = (byte[]) pickled.command().toArray(ClassTag.apply(byte.class));
    Udf.Builder udf = Udf.builder(format, command).name(name).timeZone(timeZone);
    conf.forEach(udf::sessionConf);
    udf.sessionConf(KEY + "python", pickled.pythonVer());
    udf.sessionConf(
        KEY + "files", new File(SparkFiles.getRootDirectory(), artifacts).getAbsolutePath());
    udf.sessionConf(KEY + "artifacts", artifacts);
    udf.sessionConf(KEY + "includes", String.join("/", pickled.pythonIncludes()));
    addBroadcasts(udf);
    TaskContext task = TaskContext.get();
    task.getLocalProperties()
        .forEach((key, value) -> udf.taskContext("property." + key, value.toString()));
    task.resourcesJMap()
        .forEach(
            (key, value) ->
                udf.taskContext("resource." + key, String.join(",", value.addresses())));
    return new Invocation(python.specification(interpreter, environment()), udf, this::accumulate);
  }

  private void addBroadcasts(Udf.Builder udf) {
    for (Broadcast<PythonBroadcast> broadcast : pickled.broadcastVars()) {
      if (SparkEnv.get().serializerManager().encryptionEnabled()) {
        throw UdfException.of(
            UdfException.Kind.LIMIT,
            "%s uses a broadcast variable, or is over 1 MiB and so travels as one. UDF Dispatch cannot read those under spark.io.encryption.enabled. Put the data in a file, or use PySpark's own method."
                .formatted(name));
      }
      udf.sessionConf(KEY + "broadcast." + broadcast.id(), broadcast.value().path());
    }
  }

  private Map<String, String> environment() {
    Map<String, String> environment = new HashMap<>(pickled.envVars());
    List<String> paths =
        Stream.of(PYSPARK_PATH, environment.get("PYTHONPATH"), System.getenv("PYTHONPATH"))
            .filter(path -> path != null && !path.isEmpty())
            .toList();
    environment.put("PYTHONPATH", String.join(File.pathSeparator, paths));
    String[] folders = SparkEnv.get().blockManager().diskBlockManager().localDirsString();
    environment.put("SPARK_LOCAL_DIRS", String.join(",", folders));
    return environment;
  }

  private void accumulate(ByteBuffer finishData) {
    if (pickled.accumulator() != null) {
      AccumulatorUpdates.of(finishData).forEach(pickled.accumulator()::add);
    }
  }
}
