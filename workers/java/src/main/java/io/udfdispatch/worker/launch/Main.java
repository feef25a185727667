package io.udfdispatch.worker.launch;

import io.udfdispatch.worker.grpc.Endpoint;
import io.udfdispatch.worker.grpc.GrpcServer;
import io.udfdispatch.worker.protocol.Worker;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The worker process. It prints nothing unless something is wrong. */
public final class Main {
  private static final int CANNOT_LISTEN = 1;
  private static final int WRONG_USAGE = 2;

  /** Held, because a logger that is collected forgets its level. */
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

  private Main() {}

  /** Serves until Shutdown or a signal, and then exits, whatever threads functions left behind. */
  public static void main(String[] arguments) throws InterruptedException {
    System.exit(run(List.of(arguments)));
  }

  private static int run(List<String> arguments) throws InterruptedException {
    Options options;
    Endpoint endpoint;
    try {
      options = Options.parse(arguments);
      endpoint = Endpoint.parse(options.connection());
    } catch (IllegalArgumentException e) {
      complain(e.getMessage());
      return WRONG_USAGE;
    }
    acknowledgeUnsafeMemoryAccess();
    // At INFO, gRPC logs a stack trace whenever an engine drops its connection.
    GRPC_LOG.setLevel(Level.WARNING);
    // Netty would otherwise load the flight recorder at every start.
    System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
    Worker worker = new Worker(options.id());
    String token = Objects.toString(System.getenv("UDF_DISPATCH_TOKEN"), "");
    GrpcServer server;
    try {
      server = new GrpcServer(worker, endpoint, token, Main::complain);
    } catch (IOException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      complain("cannot listen on " + options.connection() + ": " + cause.getMessage());
      return CANNOT_LISTEN;
    }
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(server::stop, "udf-worker-stop"));
    } catch (IllegalStateException e) {
      // A signal came during the start, and the JVM is ending already.
    }
    StackRequests.answer();
    server.drain(worker.awaitShutdown());
    return 0;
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
