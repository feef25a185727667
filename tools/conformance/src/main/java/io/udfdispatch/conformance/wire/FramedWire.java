package io.udfdispatch.conformance.wire;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** A wire of frames on stdin and stdout. It holds every frame of the worker's to the format. */
public interface FramedWire extends Wire {
  /** Sends HELLO. Called once, and nothing is written before it. */
  void greet(Greeting greeting);

  /** The keys and values of the worker's HELLO, once it has come. */
  Optional<Map<String, String>> hello();

  /** Whether the worker has accepted a sound offer. Batches then go there while there is room. */
  boolean sharesMemory();

  /** Whether the offered file has been neither created nor resized. */
  boolean isOfferIntact();

  /** How many of the host's batches the worker has not freed. */
  int lentBatches();

  /** While this is on, no batch of the worker's is freed. */
  void keepBatches(boolean keep);

  @Override
  FramedCall execute(Consumer<Arrival> listener);

  /** Makes a Manage call with this id. */
  CompletableFuture<WorkerResponse> manage(int id, WorkerRequest request);

  /** Sends a frame on stream 0, whether the format allows it or not. */
  void sendUnchecked(int kind, ByteString body);

  /** Takes effect after the frames that have been sent. */
  void closeStdin();

  Optional<Fault> fault();

  /** Why no more frames come, once that is so. */
  Optional<String> end();

  /**
   * Blocks until a condition about this wire or its calls holds, no more frames come, or the time
   * is up. Returns whether it holds.
   */
  boolean await(Duration limit, BooleanSupplier condition) throws InterruptedException;
}
