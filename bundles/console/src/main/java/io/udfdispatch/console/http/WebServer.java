package io.udfdispatch.console.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JDK's HTTP server, on an address that can change while it runs. Thread-safe. */
public final class WebServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
  private static final Duration START = Duration.ofSeconds(30);

  /**
   * Why an address cannot be had.
   *
   * @param isOfPort whether another port would do
   */
  public record BindFailure(InetSocketAddress address, String reason, boolean isOfPort) {}

  private record Listening(InetSocketAddress address, HttpServer server) {}

  private final Threads threads;
  private final Exchanges exchanges;
  private volatile HttpHandler handler = HttpExchange::close;
  private volatile Optional<Listening> listening = Optional.empty();
  private volatile Optional<BindFailure> problem = Optional.empty();
  private boolean closed;

  public WebServer(Threads threads, Timer timer) {
    this.threads = threads;
    exchanges = new Exchanges(threads, timer);
  }

  /** Where it listens now. */
  public Optional<InetSocketAddress> address() {
    return listening.map(Listening::address);
  }

  /** Why that is not where it was last told to. */
  public Optional<BindFailure> problem() {
    return problem;
  }

  /** Moves to the address, or stays where it is if it cannot. Port 0 is for listening nowhere. */
  public synchronized void serve(InetSocketAddress wanted, HttpHandler requests) {
    handler = requests;
    Optional<InetSocketAddress> old = address();
    if (closed || wanted.getPort() == 0) {
      stop();
      problem = Optional.empty();
    } else if (old.equals(Optional.of(wanted))) {
      problem = Optional.empty();
    } else if (sharesPort(wanted)) {
      // One address may include the other, and then the two cannot be held at once.
      problem = probe(wanted).or(() -> moveOnSamePort(old.orElseThrow(), wanted));
    } else {
      problem = listen(wanted);
    }
  }

  /** Tries again if it could not listen at all, as when its predecessor still had the port. */
  public synchronized void retry() {
    if (listening.isEmpty()) {
      problem.ifPresent(last -> serve(last.address(), handler));
    }
  }

  /** What would keep it from that address, as far as can be told without moving. */
  public Optional<BindFailure> probe(InetSocketAddress wanted) {
    if (wanted.getPort() == 0) {
      return Optional.empty();
    }
    return bindBriefly(new InetSocketAddress(wanted.getAddress(), 0))
        .map(reason -> new BindFailure(wanted, reason, false))
        .or(
            () ->
                sharesPort(wanted)
                    ? Optional.empty()
                    : bindBriefly(wanted).map(reason -> new BindFailure(wanted, reason, true)));
  }

  private boolean sharesPort(InetSocketAddress other) {
    return address().filter(own -> own.getPort() == other.getPort()).isPresent();
  }

  private static Optional<String> bindBriefly(InetSocketAddress address) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(address);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private Optional<BindFailure> moveOnSamePort(InetSocketAddress old, InetSocketAddress wanted) {
    stop();
    Optional<BindFailure> failure = listen(wanted);
    if (failure.isPresent()) {
      listen(old)
          .ifPresent(
              lost -> LOG.warn("The console has lost {}: {}.", Addresses.show(old), lost.reason()));
    }
    return failure;
  }

  private Optional<BindFailure> listen(InetSocketAddress wanted) {
    // A server that fails to bind leaves its socket open.
    Optional<BindFailure> foreseen = probe(wanted);
    if (foreseen.isPresent()) {
      return foreseen;
    }
    // Its threads are daemons only if the thread that starts it is one.
    CompletableFuture<HttpServer> started = new CompletableFuture<>();
    threads.start("listen", () -> start(wanted, started));
    if (!Deadline.after(START).await(started)) {
      started.completeExceptionally(new TimeoutException("the server did not start in time"));
    }
    try {
      Listening next = new Listening(wanted, started.join());
      stop();
      listening = Optional.of(next);
      LOG.info(
          "The console listens on {}. The command udf:page gives the status page's address.",
          Addresses.show(wanted));
      return Optional.empty();
    } catch (CompletionException e) {
      return Optional.of(new BindFailure(wanted, String.valueOf(e.getCause()), true));
    }
  }

  private void start(InetSocketAddress address, CompletableFuture<HttpServer> started) {
    try {
      HttpServer server = HttpServer.create(address, 0);
      server.setExecutor(exchanges);
      server.createContext("/", exchange -> handler.handle(exchange));
      server.start();
      if (!started.complete(server)) {
        server.stop(0);
      }
    } catch (IOException | RuntimeException e) {
      started.completeExceptionally(e);
    }
  }

  private void stop() {
    Optional<Listening> old = listening;
    listening = Optional.empty();
    // With the flag set, the server would not wait for its thread, which is what frees the port.
    boolean interrupted = Thread.interrupted();
    old.ifPresent(each -> each.server().stop(0));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Frees the port. The owner of the threads waits for them. */
  @Override
  public synchronized void close() {
    closed = true;
    stop();
    exchanges.close();
  }
}
