package io.udfdispatch.worker.launch;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.udfdispatch.frames.FrameException;
import io.udfdispatch.support.signal.Signals;
import io.udfdispatch.worker.cleanup.SharedJvm;
import io.udfdispatch.worker.grpc.GrpcServer;
import io.udfdispatch.worker.protocol.Worker;
import io.udfdispatch.worker.run.Traceback;
import io.udfdispatch.worker.stdio.StdioServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The worker process. Started by an engine, it prints nothing unless something is wrong. */
public final class Main {
  private static final int CANNOT_SERVE = 1;
  private static final int WRONG_USAGE = 2;
  private static final int RENEWAL_SECONDS = 2;

  /** Held, because a logger that is collected forgets its level. */
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

  private Main() {}

  /** Serves until Shutdown or a signal, and then exits, whatever threads functions left behind. */
  public static void main(String[] arguments) throws InterruptedException {
    List<String> words = List.of(arguments);
    System.exit(words.contains(ServingOptions.LISTEN) ? serveHosts(words) : serveEngine(words));
  }

  private static int serveHosts(List<String> arguments) throws InterruptedException {
    ServingOptions options;
    try {
      options = ServingOptions.parse(arguments);
    } catch (IllegalArgumentException e) {
      complain(e.getMessage());
      return WRONG_USAGE;
    }
    prepare();
    prepareGrpc();
    // A shutdown hook would also hold up a function's System.exit, waiting for that very session.
    CountDownLatch stop = new CountDownLatch(1);
    Signals.trap("TERM", stop::countDown);
    Signals.trap("INT", stop::countDown);
    LastingEffectLog effects = new LastingEffectLog(Main::complain, stop::countDown);
    GrpcServer server;
    try {
      server =
          GrpcServer.forHosts(
              new Worker("remote", new SharedJvm(effects)),
              options.address(),
              options.tls(),
              options.token(),
              Main::complain);
    } catch (IOException e) {
      return cannotListen(options.listen(), e);
    }
    System.out.println("udf-worker: listening on " + server.describe(options.address()));
    while (!stop.await(RENEWAL_SECONDS, SECONDS)) {
      options.tls().ifPresent(files -> files.renew(Main::complain));
    }
    // Sessions that outlast the grace lose their connection, which tells their hosts that a retry
    // can help.
    server.drain(options.grace());
    server.stop();
    return effects.isFatal() ? CANNOT_SERVE : 0;
  }

  private static int serveEngine(List<String> arguments) throws InterruptedException {
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      complain(e.getMessage());
      return WRONG_USAGE;
    }
    prepare();
    // Each terminator reports lasting effects to the engine, which retires the worker.
    Worker worker = new Worker(options.id(), new SharedJvm(effect -> {}));
    return options.address().isPresent() ? serveGrpc(worker, options) : serveStdio(worker);
  }

  private static int serveStdio(Worker worker) throws InterruptedException {
    try {
      StdioServer.serve(worker, Main::complain);
      return 0;
    } catch (IOException e) {
      complain((e instanceof FrameException ? "the host " : "the pipes failed: ") + e.getMessage());
      return CANNOT_SERVE;
    }
  }

  private static int serveGrpc(Worker worker, Options options) throws InterruptedException {
    prepareGrpc();
    String token = Objects.toString(System.getenv("UDF_DISPATCH_TOKEN"), "");
    GrpcServer server;
    try {
      server = GrpcServer.forEngine(worker, options.address().orElseThrow(), token, Main::complain);
    } catch (IOException e) {
      return cannotListen(options.connection(), e);
    }
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(server::stop, "udf-worker-stop"));
    } catch (IllegalStateException e) {
      // A signal came during the start, and the JVM is ending already.
    }
    server.drain(worker.awaitShutdown());
    return 0;
  }

  private static int cannotListen(String address, IOException failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    complain("cannot listen on " + address + ": " + cause.getMessage());
    return CANNOT_SERVE;
  }

  private static void prepare() {
    acknowledgeUnsafeMemoryAccess();
    FullHeap.exitsWith(CANNOT_SERVE);
    // An engine asks where the functions are before it times one out.
    Signals.trap("URG", () -> System.err.print(Traceback.ofRunningFunctions()));
  }

  private static void prepareGrpc() {
    // At INFO, gRPC logs a stack trace whenever an engine drops its connection.
    GRPC_LOG.setLevel(Level.WARNING);
    // Netty would otherwise load the flight recorder at every start.
    System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
  }

  /**
   * Arrow and protobuf use sun.misc.Unsafe, of which Java 24 and later warn once. A manifest cannot
   * give the flag that allows it, so this marks the warning as given.
   */
  private static void acknowledgeUnsafeMemoryAccess() {
    try {
      Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
      warned.setAccessible(true);
      warned.setBoolean(null, true);
    } catch (ReflectiveOperationException | RuntimeException e) {
      // This Java has no such warning, or prints it, which does no harm.
    }
  }

  private static void complain(@Nullable String problem) {
    System.err.println("udf-worker: " + problem);
  }
}
