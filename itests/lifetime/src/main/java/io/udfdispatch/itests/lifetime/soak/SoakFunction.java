package io.udfdispatch.itests.lifetime.soak;

import static java.nio.file.StandardOpenOption.WRITE;

import io.udfdispatch.worker.BatchFunction;
import io.udfdispatch.worker.FunctionContext;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The function that the Java worker runs: 2 n + salt. soak_function.py does the same. */
public final class SoakFunction implements BatchFunction {
  private int batches;

  /** What a function keeps in static fields, and leaves to the end of the program. */
  private static final class Held {
    static final byte[] WEIGHTS = new byte[24 << 20];
    static final ExecutorService POOL = Executors.newFixedThreadPool(2);
    static @Nullable OutputStream file;

    static void use(String path) throws IOException, ExecutionException, InterruptedException {
      if (file == null) {
        OutputStream opened = new BufferedOutputStream(Files.newOutputStream(Path.of(path), WRITE));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> close(opened)));
        file = opened;
        new ProcessBuilder("true").start().waitFor();
      }
      file.write(POOL.submit(() -> WEIGHTS[0]++).get());
    }

    private static void close(OutputStream opened) {
      try {
        opened.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context)
      throws IOException, ExecutionException, InterruptedException {
    Map<String, String> conf = context.conf();
    String file = conf.get("soak.file");
    if (file != null) {
      Held.use(file);
    }
    if (++batches == 2) {
      misbehave(conf.getOrDefault("soak.disturbance", ""), conf.getOrDefault("soak.child", ""));
    }
    long salt = Long.parseLong(conf.getOrDefault("soak.salt", ""));
    BigIntVector column = (BigIntVector) batch.getVector(0);
    for (int row = 0; row < batch.getRowCount(); row++) {
      column.set(row, 2 * column.get(row) + salt);
    }
    return batch;
  }

  private static void misbehave(String disturbance, String child) throws IOException {
    switch (disturbance) {
      case "THROW" -> throw new IllegalStateException("as asked");
      case "EXIT" -> Runtime.getRuntime().halt(3);
      case "SPAWN" -> new ProcessBuilder("sh", "-c", child).inheritIO().start();
      case "THREAD" -> {
        Thread thread = new Thread(SoakFunction::hang);
        thread.setDaemon(true);
        thread.start();
      }
      case "HANG" -> hang();
      default -> {}
    }
  }

  private static void hang() {
    while (true) {
      LockSupport.park();
      Thread.interrupted();
    }
  }
}
