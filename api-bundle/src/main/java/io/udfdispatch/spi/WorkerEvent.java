package io.udfdispatch.spi;

import io.udfdispatch.api.UdfException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * What a worker sends: {@code Initialized Data* Failed? (Finished | Cancelled)}. A stream passes on
 * whatever comes, in whatever order; the manager judges it.
 */
@ProviderType
public sealed interface WorkerEvent {
  /** The answer to {@link EngineEvent.Init}. The data must stay valid for good. */
  record Initialized(Optional<ByteBuffer> data, Optional<UdfException> error)
      implements WorkerEvent {}

  /** An output batch. */
  record Data(BatchBuffer batch) implements WorkerEvent {}

  /** An error while processing. The worker now expects a cancel. */
  record Failed(UdfException error) implements WorkerEvent {}

  /** The terminator that answers {@link EngineEvent.Finish}. The data must stay valid for good. */
  record Finished(
      Map<String, String> metrics, Optional<ByteBuffer> data, Optional<UdfException> error)
      implements WorkerEvent {}

  /** The terminator that answers {@link EngineEvent.Cancel}. */
  record Cancelled(Map<String, String> metrics, Optional<UdfException> error)
      implements WorkerEvent {}
}
