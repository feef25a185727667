package io.udfdispatch.supervisor;

import io.udfdispatch.api.UdfException;
import java.io.IOException;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * What the supervisor holds ready for one worker. Valid only during {@link
 * WorkerConnector#prepare}.
 */
@ProviderType
public interface WorkerSite {
  /**
   * Returns a path for a Unix socket, in a directory that only this user can enter. The supervisor
   * deletes both when the worker is gone.
   *
   * @throws UdfException if no folder allows a path within the system's length limit
   */
  Path socketPath();

  /**
   * Returns a free TCP port, which no other worker of this host gets until this one is gone.
   *
   * @since 1.1
   */
  LoopbackPort loopbackPort() throws IOException;

  /** Claims the worker's stdin and stdout, which leaves only its stderr for the log. */
  StandardStreams standardStreams();
}
