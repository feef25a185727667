package io.udfdispatch.itests.lifetime.soak;

import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.FunctionContext;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The function that the Java worker runs: 2 n + salt, with a quirk. subject.py is its twin. */
public final class Subject implements BatchFunction {
  private int batches;

  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context)
      throws IOException {
    Map<String, String> conf = context.conf();
    if (++batches == 2) {
      misbehave(conf.getOrDefault("soak.quirk", ""), conf.getOrDefault("soak.child", ""));
    }
    long salt = Long.parseLong(conf.getOrDefault("soak.salt", ""));
    BigIntVector column = (BigIntVector) batch.getVector(0);
    for (int row = 0; row < batch.getRowCount(); row++) {
      column.set(row, 2 * column.get(row) + salt);
    }
    return batch;
  }

  private static void misbehave(String quirk, String child) throws IOException {
    switch (quirk) {
      case "THROW" -> throw new IllegalStateException("as asked");
      case "EXIT" -> Runtime.getRuntime().halt(3);
      case "SPAWN" -> new ProcessBuilder("sh", "-c", child).inheritIO().start();
      case "STICK" -> {
        while (true) {
          LockSupport.park();
          Thread.interrupted();
        }
      }
      default -> {}
    }
  }
}
