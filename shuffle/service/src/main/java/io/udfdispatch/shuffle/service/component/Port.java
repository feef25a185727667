package io.udfdispatch.shuffle.service.component;

import io.udfdispatch.shuffle.service.merge.Requests;
import io.udfdispatch.shuffle.service.net.Server;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a server open as the settings say, or else the last one that worked. Any thread may read
 * it, and only the {@link ControlThread} changes it.
 */
final class Port {
  private static final Logger LOG = LoggerFactory.getLogger(Port.class);

  private final Threads threads;
  private volatile @Nullable Server server;
  private volatile Optional<InetSocketAddress> inForce = Optional.empty();
  private volatile Optional<String> problem = Optional.empty();

  Port(Threads threads) {
    this.threads = threads;
  }

  Optional<InetSocketAddress> address() {
    return Optional.ofNullable(server).map(Server::address);
  }

  /** The address as the last settings that worked gave it, in which the port may be 0. */
  Optional<InetSocketAddress> inForce() {
    return inForce;
  }

  /** Why the settings are not in force. */
  Optional<String> problem() {
    return problem;
  }

  /** A change ends the connections, which Spark's clients open again. Merges are not affected. */
  void serve(ServiceSettings settings, Requests requests) {
    Optional<String> before = problem;
    try {
      moveTo(settings.options(), requests);
      problem = Optional.empty();
      inForce = Optional.of(settings.address());
    } catch (IOException e) {
      String meanwhile =
          address()
              .map(kept -> "The shuffle service stays on " + Addresses.show(kept) + ".")
              .orElse("The shuffle service does not listen.");
      problem = Optional.of(e.getMessage() + " " + meanwhile);
    }
    if (!problem.equals(before)) {
      problem.ifPresent(text -> LOG.error("{}", text));
    }
  }

  private void moveTo(Server.Options asked, Requests requests) throws IOException {
    Server old = server;
    if (old == null) {
      open(asked, requests);
      return;
    }
    // If any port will do, then so does the one that the executors know.
    int port = old.address().getPort();
    Server.Options wanted = asked.address().getPort() == 0 ? asked.on(port) : asked;
    Server.Options current = old.options().on(port);
    if (!wanted.isSameAs(current)) {
      // The old one first, since it may hold the port.
      close();
      try {
        open(wanted, requests);
      } catch (IOException e) {
        open(current, requests);
        throw e;
      }
    }
  }

  private void open(Server.Options options, Requests requests) throws IOException {
    try {
      Server opened = new Server(options, requests.conf(), requests, threads);
      server = opened;
      LOG.info("The shuffle service listens on {}.", Addresses.show(opened.address()));
    } catch (IOException e) {
      throw new IOException(
          "%s cannot be listened on (%s). Choose another shufflePort or shuffleAddress."
              .formatted(Addresses.show(options.address()), e.getMessage()),
          e);
    }
  }

  void close() {
    Server open = server;
    server = null;
    if (open != null) {
      open.close();
    }
  }
}
