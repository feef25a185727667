package io.udfdispatch.benchmarks.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.benchmarks.baseline.BareMemory;
import io.udfdispatch.benchmarks.baseline.StockEcho;
import io.udfdispatch.benchmarks.baseline.StockServer;
import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.DispatcherEcho;
import io.udfdispatch.benchmarks.echo.Identity;
import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.benchmarks.measure.Schedule;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.setup.Sandbox;
import io.udfdispatch.support.OwnedFolder;
import io.udfdispatch.support.process.PythonRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Sets up one benchmark's sides, and ends them all when it is closed. */
public final class Setup implements AutoCloseable {
  private static final byte[] PYTHON_IDENTITY =
      """
      import pyarrow as pa

      def identity(batch: pa.RecordBatch) -> pa.RecordBatch:
          return batch
      """
          .getBytes(UTF_8);

  /** The language of a worker. */
  enum Language {
    JAVA("Java", "stock grpc-java"),
    PYTHON("Python", "stock grpcio");

    final String title;
    final String stock;

    Language(String title, String stock) {
      this.title = title;
      this.stock = stock;
    }
  }

  /** A local dispatcher. */
  enum Route {
    GRPC("`grpc-direct`"),
    PROCESS("`process`");

    final String title;

    Route(String title) {
      this.title = title;
    }
  }

  private final Path checkout;
  private final Path python;
  private final Schedule schedule;
  private final OwnedFolder folder;
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private int files;

  /** The checkout has been built, and the Python has what our worker needs. */
  public Setup(Path checkout, Path python, Schedule schedule) throws IOException {
    this.checkout = checkout;
    this.python = python;
    this.schedule = schedule;
    // Short enough for a socket, whatever the temp folder is.
    folder = OwnedFolder.create(OwnedFolder.nameIn(Path.of("/tmp")));
  }

  Schedule schedule() {
    return schedule;
  }

  Path python() {
    return python;
  }

  String inCheckout(String path) {
    return checkout.resolve(path).toString();
  }

  String script(String name) {
    return inCheckout("tools/benchmarks/src/main/python/" + name);
  }

  Path newFile(String extension) {
    return folder.path().resolve(files++ + extension);
  }

  void atEnd(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  Platform platform() {
    // No worker is to retire while the other sides warm up.
    long hour = Duration.ofHours(1).toMillis();
    Platform platform =
        Platform.builder().set("workerIdleMillis", hour).set("idleTimeMillis", hour).start();
    atEnd(platform::close);
    return platform;
  }

  Command runner(Language language) {
    return language == Language.JAVA
        ? Command.of(java(), "-jar", inCheckout("workers/java/target/udf-worker/udf-worker.jar"))
        : Command.of(python.toString(), pythonWorker() + "/udf_worker.py");
  }

  WorkerSpecification.Builder worker(Language language, Route route) {
    WorkerSpecification.Builder worker =
        WorkerSpecification.builder()
            .runner(runner(language))
            .initializationTimeout(Duration.ofSeconds(30))
            .supportsReuse(true)
            .supportsConcurrentUdfs(language == Language.JAVA);
    return route == Route.PROCESS
        ? worker.property(WorkerSpecification.TRANSPORT, "stdio")
        : worker;
  }

  /** A Java worker that listens on a Unix socket. */
  WorkerSpecification remoteWorker() throws IOException {
    Path token = newFile(".token");
    Files.createFile(
        token, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(token, UUID.randomUUID().toString());
    String address = "unix:" + newFile(".sock");
    List<String> command = new ArrayList<>(runner(Language.JAVA).words());
    command.addAll(List.of("--listen", address, "--token-file", token.toString()));
    atEnd(ChildProcess.startServer(new ProcessBuilder(command))::close);
    return WorkerSpecification.builder()
        .supportsReuse(true)
        .supportsConcurrentUdfs(true)
        .property(WorkerSpecification.WORKER, "remote")
        .property("remote.addresses", address)
        .property("remote.tokenFile", token.toString())
        .property("remote.shared", "true")
        .build();
  }

  WorkerSpecification sandboxed(Language language) {
    Stream<Path> runtime =
        language == Language.JAVA
            ? Stream.of(Path.of(System.getProperty("java.home")))
            : PythonRuntime.of(python.toString(), Duration.ofMinutes(1)).orElseThrow().paths();
    return Sandbox.withReadable(
        worker(language, Route.PROCESS),
        Stream.concat(runtime, Stream.of(checkout.resolve("workers"))));
  }

  /** On a platform of its own. */
  DispatcherEcho ours(Language language, Route route) throws IOException {
    return ours(language, worker(language, route).build());
  }

  DispatcherEcho ours(Language language, WorkerSpecification worker) throws IOException {
    Udf.Builder identity =
        language == Language.JAVA
            ? Udf.builder(
                    "java-jar",
                    Files.readAllBytes(
                        checkout.resolve("tools/benchmarks/target/udf-bench-identity.jar")))
                .name(Identity.class.getName())
            : Udf.builder("python-source", PYTHON_IDENTITY).name("identity");
    identity.inputSchema(Batch.schema()).outputSchema(Batch.schema());
    return new DispatcherEcho(platform().manager(), worker, identity.build());
  }

  StockEcho stock(Language language) throws IOException {
    StockEcho echo = startStock(language);
    atEnd(echo::close);
    return echo;
  }

  /** For the caller to close. */
  StockEcho startStock(Language language) throws IOException {
    if (language == Language.JAVA) {
      return new StockEcho(inJvm(StockServer.class), newFile(".sock"), new byte[0]);
    }
    ProcessBuilder server = new ProcessBuilder(python.toString(), script("stock_worker.py"));
    server.environment().put("PYTHONPATH", pythonWorker());
    return new StockEcho(server, newFile(".sock"), PYTHON_IDENTITY);
  }

  BareMemory bareMemory() throws IOException {
    OwnedFolder inMemory = OwnedFolder.create(OwnedFolder.nameIn(Path.of("/dev/shm")));
    atEnd(() -> delete(inMemory));
    BareMemory echo = new BareMemory(inJvm(BareMemory.class), inMemory.path().resolve("memory"));
    atEnd(echo::close);
    return echo;
  }

  @Override
  public void close() {
    cleanUps.forEach(Runnable::run);
    delete(folder);
  }

  private String pythonWorker() {
    return inCheckout("workers/python/target/udf-python");
  }

  private static void delete(OwnedFolder folder) {
    try {
      folder.close();
    } catch (IOException e) {
      System.err.println("bin/bench: cannot delete " + folder.path() + ": " + e);
    }
  }

  private static ProcessBuilder inJvm(Class<?> main) {
    return new ProcessBuilder(java(), "-cp", System.getProperty("java.class.path"), main.getName());
  }

  private static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }
}
