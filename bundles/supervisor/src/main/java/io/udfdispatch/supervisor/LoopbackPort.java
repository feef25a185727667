package io.udfdispatch.supervisor;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletionStage;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A TCP port for one worker to listen on. Thread-safe, and valid until the worker is gone.
 *
 * <p>The port is free until the worker binds it, and again once the worker has closed it. Any local
 * program may take it then. So send nothing of value on a connection before it has been verified.
 *
 * @since 1.1
 */
@ProviderType
public interface LoopbackPort {
  /** It was free on 127.0.0.1, and on ::1 if this machine has that. */
  int number();

  /**
   * Asks the system whether the worker, or a process that it has started, holds the other end of a
   * connection. Returns at once. Call it for each connection, after the other end has sent
   * something: no process holds a connection that has not been accepted yet.
   *
   * @param local the host's end
   * @param remote the other end
   * @return a stage that fails unless the other end is known to be the worker's. If the worker is
   *     still starting, its start then fails too.
   */
  CompletionStage<?> verify(InetSocketAddress local, InetSocketAddress remote);
}
