package io.udfdispatch.itests.grpc.worker;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.grpc.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.PayloadChunk;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/**
 * Reads Init, and then runs the steps in its setting {@link #KEY}. Steps are words, some with an
 * argument after a colon: {@code init data:100 error:boom until:CANCEL cancelled end}. After the
 * last one, the stream stays open and unread.
 */
public final class Script implements Runnable {
  public static final String KEY = "script";

  private final Wire wire;
  private Init init = Init.getDefaultInstance();
  private long bytesRead;
  private int batchesMade;

  Script(Wire wire) {
    this.wire = wire;
  }

  /** The batch that a script makes as its {@code number}th, counted from 0. */
  public static byte[] batch(int number, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(number).nextBytes(bytes);
    return bytes;
  }

  static void hang() {
    while (true) {
      LockSupport.park();
    }
  }

  @Override
  public void run() {
    try {
      init = wire.read().orElseThrow().getControl().getInit();
      for (String step : init.getSessionConfOrThrow(KEY).split(" ")) {
        String[] parts = step.split(":", 2);
        perform(parts[0], parts.length > 1 ? parts[1] : "");
      }
    } catch (InterruptedException | RuntimeException e) {
      wire.end(Status.INTERNAL.withDescription("The script failed: " + e));
    }
  }

  private void perform(String step, String argument) throws InterruptedException {
    switch (step) {
      case "init" -> wire.write(Answers.initialized(ByteString.EMPTY, argument));
      case "reflect" -> wire.write(Answers.initialized(assembledInit().toByteString(), ""));
      case "data" -> generate(argument);
      case "error" -> wire.write(Answers.failed(argument));
      case "finished" -> wire.write(Answers.finished(metrics(), argument));
      case "cancelled" -> wire.write(Answers.cancelled(metrics(), argument));
      case "empty" -> wire.write(UdfResponse.getDefaultInstance());
      case "future" -> {
        for (UdfResponse response : Answers.fromTheFuture(nextBatch(10))) {
          wire.write(response);
        }
      }
      case "until" -> readUntil(argument);
      case "echo" -> serve(true);
      case "sink" -> serve(false);
      case "end" ->
          wire.end(argument.isEmpty() ? Status.OK : Status.Code.valueOf(argument).toStatus());
      case "flush" -> wire.flush();
      case "sleep" -> Thread.sleep(Long.parseLong(argument));
      case "await" -> awaitFile(Path.of(init.getSessionConfOrThrow(argument)));
      case "print" -> System.err.println(argument);
      case "exit" -> Runtime.getRuntime().halt(Integer.parseInt(argument));
      default -> throw new IllegalArgumentException(step);
    }
  }

  /** Init as it came, with the chunks joined to its payload. */
  private Init assembledInit() throws InterruptedException {
    ByteString payload = init.getUdf().getPayload();
    for (boolean more = init.getIsChunkingPayload(); more; ) {
      PayloadChunk chunk = wire.read().orElseThrow().getControl().getPayload();
      payload = payload.concat(chunk.getData());
      more = !chunk.getLast();
    }
    return init.toBuilder().setUdf(init.getUdf().toBuilder().setPayload(payload)).build();
  }

  /** Takes a size, or a count and a size as in {@code 3x100}. */
  private void generate(String argument) throws InterruptedException {
    String[] numbers = (argument.contains("x") ? argument : "1x" + argument).split("x");
    for (int left = Integer.parseInt(numbers[0]); left > 0; left--) {
      wire.write(Answers.data(nextBatch(Integer.parseInt(numbers[1]))));
    }
  }

  private ByteString nextBatch(int size) {
    return UnsafeByteOperations.unsafeWrap(batch(batchesMade++, size));
  }

  private void readUntil(String kind) throws InterruptedException {
    String seen;
    do {
      seen = wire.read().map(Wire::kind).orElse("HALF_CLOSE");
    } while (!seen.equals(kind));
  }

  /** Behaves well from here to the end of the stream. */
  private void serve(boolean echo) throws InterruptedException {
    UdfRequest request = wire.read().orElseThrow();
    for (; request.hasData(); request = wire.read().orElseThrow()) {
      bytesRead += request.getData().getData().size();
      if (echo) {
        wire.write(Answers.data(request.getData().getData()));
      }
    }
    boolean finish = request.getControl().hasFinish();
    wire.write(finish ? Answers.finished(metrics(), "") : Answers.cancelled(metrics(), ""));
    wire.end(Status.OK);
  }

  private Map<String, String> metrics() {
    return Map.of("bytes", Long.toString(bytesRead));
  }

  private static void awaitFile(Path file) throws InterruptedException {
    while (!Files.exists(file)) {
      Thread.sleep(10);
    }
  }
}
