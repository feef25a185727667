package io.udfdispatch.shuffle.service.net;

import io.udfdispatch.support.ProcSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * Decides who may use a service that has no secret. It reads and deletes files with the rights of
 * its own user, so only that user and root may. Only Linux says whose a connection is.
 */
final class LocalUsers {
  private static final long ROOT = 0;

  private LocalUsers() {}

  /** Why a client on loopback is refused, or empty. */
  static Optional<String> whyRefused(InetSocketAddress client, InetSocketAddress service) {
    if (!ProcSocket.areListed()) {
      return Optional.empty();
    }
    try {
      long ownUser = ProcSocket.userOf(ProcessHandle.current().pid());
      return whyRefused(ProcSocket.find(client, service), ownUser);
    } catch (IOException e) {
      return Optional.of("This shuffle service cannot tell which user has connected: " + e + ".");
    }
  }

  static Optional<String> whyRefused(Optional<ProcSocket> client, long ownUser) {
    return client.filter(socket -> socket.user() == ownUser || socket.user() == ROOT).isPresent()
        ? Optional.empty()
        : Optional.of(
            "This shuffle service has no secret, so it serves only its own user and root. Give it and its clients a secret.");
  }
}
