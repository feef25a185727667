package io.udfdispatch.conformance.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.conformance.grpc.GrpcConnection;
import io.udfdispatch.conformance.grpc.GrpcConnector;
import io.udfdispatch.conformance.rules.StdioTestWorker.Ends;
import io.udfdispatch.conformance.stdio.StdioConnection;
import io.udfdispatch.conformance.stdio.StdioConnector;
import io.udfdispatch.conformance.wire.Launcher;
import io.udfdispatch.conformance.wire.RunningWorker;
import io.udfdispatch.supervisor.LoopbackPort;
import io.udfdispatch.supervisor.WorkerConnection;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.supervisor.WorkerSite;
import io.udfdispatch.support.Folders;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Launches test workers of one style and with the same defects, and keeps count of them. */
public final class TestWorkers implements Launcher, AutoCloseable {
  public static final String FORMAT = "test-echo";
  public static final Udf ECHO =
      Udf.builder(FORMAT, "a payload that may be cut in many places".getBytes(UTF_8))
          .name("echo.txt")
          .build();
  public static final Timeouts TIMEOUTS = Defect.Timing.PROMPT.timeouts;

  /** Two sound workers, which make opposite choices wherever the protocol leaves one. */
  public enum Style {
    /**
     * Returns each batch as it came, waits for Cancel after an error, lets Cancel overtake Finish,
     * closes at once, and answers Shutdown at once.
     */
    STRICT,
    /**
     * Decodes nothing before Finish, cuts batches anew, sends messages of a newer kind, ends
     * unasked after an error, closes only after the engine, and answers Shutdown when all has
     * ended.
     */
    LENIENT
  }

  private final Style style;
  private final Set<Enum<?>> defects;
  private final WorkerConnector connector;
  private final Path folder;
  private final Threads readers = new Threads("test");
  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  public final AtomicInteger launched = new AtomicInteger();
  public final AtomicInteger running = new AtomicInteger();
  public final AtomicInteger streams = new AtomicInteger();
  public final AtomicInteger mostStreamsAtOnce = new AtomicInteger();

  public TestWorkers(Connection connection, Style style, Defect... defects) throws IOException {
    this(new GrpcConnector(connection), style, Set.of(defects));
  }

  /** Workers that speak frames. Only the strict ones accept shared memory. */
  TestWorkers(Style style, FrameDefect... defects) throws IOException {
    this(new StdioConnector(), style, Set.of(defects));
  }

  private TestWorkers(WorkerConnector connector, Style style, Set<Enum<?>> defects)
      throws IOException {
    this.style = style;
    this.defects = defects;
    this.connector = connector;
    // Not under the JUnit folder, whose path may be too long for a socket.
    folder = Files.createTempDirectory(Path.of("/tmp"), "check");
  }

  public static WorkerSpecification specification(boolean reuse, boolean concurrency) {
    return WorkerSpecification.builder()
        .runner(Command.of("unused"))
        .supportsReuse(reuse)
        .supportsConcurrentUdfs(concurrency)
        .build();
  }

  @Override
  public RunningWorker launch() throws InterruptedException {
    Path home = folder.resolve(Integer.toString(launched.incrementAndGet()));
    running.incrementAndGet();
    try {
      Site site =
          new Site(
              Files.createDirectory(home).resolve("sock"),
              Ends.create(),
              has(Defect.ANOTHER_PROGRAM_ON_IPV6));
      WorkerConnection connection = connector.prepare(site);
      TestWorker worker = start(connection, site.standardStreams());
      connection.connect().toCompletableFuture().get(60, SECONDS);
      return worker;
    } catch (IOException | ExecutionException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  private TestWorker start(WorkerConnection connection, Ends ends) throws IOException {
    if (connection instanceof GrpcConnection grpc) {
      return new GrpcTestWorker(this, grpc, loop);
    }
    StdioTestWorker worker = new StdioTestWorker(this, (StdioConnection) connection, ends, loop);
    readers.start("stdin", worker::read);
    return worker;
  }

  private record Site(Path socketPath, Ends standardStreams, boolean ipv6IsTaken)
      implements WorkerSite {
    @Override
    public LoopbackPort loopbackPort() throws IOException {
      try (ServerSocket context = new ServerSocket(0)) {
        return new OwnPort(context.getLocalPort(), ipv6IsTaken);
      }
    }
  }

  /** The test workers run in this process, so the test decides what is verified. */
  private record OwnPort(int number, boolean ipv6IsTaken) implements LoopbackPort {
    @Override
    public CompletionStage<?> verify(InetSocketAddress local, InetSocketAddress remote) {
      return ipv6IsTaken && remote.getAddress() instanceof Inet6Address
          ? CompletableFuture.failedFuture(new IOException("It is not the worker."))
          : CompletableFuture.completedFuture(true);
    }
  }

  Style style() {
    return style;
  }

  boolean has(Enum<?> defect) {
    return defects.contains(defect);
  }

  void noteStream(int open) {
    streams.incrementAndGet();
    mostStreamsAtOnce.accumulateAndGet(open, Math::max);
  }

  void noteEnd() {
    running.decrementAndGet();
  }

  @Override
  public void close() throws IOException {
    connector.close();
    List<String> unended = readers.awaitEnd(Duration.ofSeconds(30));
    loop.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(30, SECONDS);
    Folders.delete(folder);
    assertThat(running).as("workers that were not closed").hasValue(0);
    assertThat(unended).as("workers whose stdin was not closed").isEmpty();
  }
}
