package io.udfdispatch.api;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** How a session ended. Immutable. */
@ProviderType
public interface Outcome {
  /**
   * Empty if the function finished. A cancel is a failure of {@link UdfException.Kind#CANCELLED}.
   */
  Optional<UdfException> failure();

  /** The read-only data that the worker sent on finishing. */
  Optional<ByteBuffer> finishData();

  /** What the worker measured, whether it finished or was cancelled. The names are its own. */
  Map<String, String> metrics();
}
