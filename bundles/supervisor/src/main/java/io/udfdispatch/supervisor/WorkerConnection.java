package io.udfdispatch.supervisor;

import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerStream;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The connection to one worker, from before its launch to after its end. Only {@link #close} may
 * block. The supervisor bounds each wait itself, so the stages need no time-outs.
 */
@ConsumerType
public interface WorkerConnection extends AutoCloseable {
  /** What the worker gets as {@code --connection}. */
  String address();

  /** Variables that the worker gets over those of its specification, such as a token. */
  default Map<String, String> environment() {
    return Map.of();
  }

  /** Called once the process runs. Completes when the worker can take a stream. */
  CompletionStage<?> connect();

  /**
   * Opens a stream, from any thread. A worker has several, one after another or at once, only if
   * its specification says that it can. This may overlap or follow {@link #close}, and the stream
   * then fails.
   *
   * <p>The stream takes events at once, so there is no need to call {@link StreamListener#onReady}.
   * A broken connection is a failure of {@code TRANSPORT}, which the supervisor replaces if it
   * knows more.
   */
  WorkerStream open(StreamOptions options, StreamListener listener);

  /** Sends the protocol's Heartbeat. Completes with the worker's metrics. */
  CompletionStage<Map<String, String>> heartbeat();

  /** Sends the protocol's ShutdownRequest. Completes when the worker has agreed. */
  CompletionStage<?> shutdown(String reason);

  /** Drops the connection, failing any stream that is still open. Called once, connected or not. */
  @Override
  void close();
}
