package io.udfdispatch.spark.executor;

/** What a task measures, for Spark's SQL metrics. */
public enum Metric {
  INPUT_ROWS("numInputRows", "number of input rows", Unit.COUNT),
  OUTPUT_ROWS("numOutputRows", "number of output rows", Unit.COUNT),
  BYTES_SENT("bytesSent", "data sent to workers", Unit.BYTES),
  BYTES_RECEIVED("bytesReceived", "data returned from workers", Unit.BYTES),
  OPEN_TIME("workerOpenTime", "time to get workers", Unit.NANOSECONDS),
  WORKER_TIME("workerTime", "time waiting for workers' results", Unit.NANOSECONDS);

  /** How Spark shows a metric. */
  public enum Unit {
    COUNT,
    BYTES,
    NANOSECONDS
  }

  public final String key;
  public final String label;
  public final Unit unit;

  Metric(String key, String label, Unit unit) {
    this.key = key;
    this.label = label;
    this.unit = unit;
  }
}
