package io.udfdispatch.benchmarks.echo;

import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.FunctionContext;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The function that the Java worker runs. */
public final class Identity implements BatchFunction {
  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
    return batch;
  }
}
