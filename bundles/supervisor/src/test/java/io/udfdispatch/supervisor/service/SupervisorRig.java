package io.udfdispatch.supervisor.service;

import static io.udfdispatch.fixtures.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.ActivityListener.WorkerEnd;
import io.udfdispatch.api.Command;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Activity;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.settings.Range;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream.Ending;
import io.udfdispatch.supervisor.pool.PoolSetting;
import io.udfdispatch.support.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A supervisor of real shell processes, on a manual clock. After each test it is stopped, and must
 * have left no process, thread or file.
 */
abstract class SupervisorRig {
  static final Duration START = Duration.ofSeconds(10);
  static final Duration COMMAND = Duration.ofMinutes(10);
  static final Duration HEARTBEAT = Duration.ofSeconds(7);

  /** A script gets {@code --id ID --connection PATH} as $1 to $4. */
  static final String READY = "echo $$ > \"$4\"; ";

  static final String SERVE = READY + "exec sleep 600";

  @TempDir Path folder;
  Path sockets;
  final ManualTimer timer = new ManualTimer();
  final FileConnector connector = new FileConnector();
  private final Threads threads = new Threads("test");
  private final Map<String, Object> settings = new HashMap<>();
  final Activity activity = new Activity();
  ProcessSupervisor supervisor;

  @BeforeEach
  void start() throws IOException {
    // Not under the JUnit folder, whose path may be too long for a socket.
    sockets = Files.createTempDirectory(Path.of("/tmp"), "s");
    settings.put("socketDirectory", sockets.toString());
    settings.put("shutdownTimeoutMillis", 300);
    settings.put("heartbeatIntervalMillis", HEARTBEAT.toMillis());
    settings.put("hungAfterMillis", HEARTBEAT.multipliedBy(3).toMillis());
    supervisor = new ProcessSupervisor(settings(), ranges(), activity, threads, timer);
  }

  void set(String setting, Object value) {
    settings.put(setting, value);
    supervisor.configure(settings());
  }

  SupervisorSettings settings() {
    InvocationHandler values =
        (proxy, method, arguments) -> {
          Object value = settings.getOrDefault(method.getName(), method.getDefaultValue());
          return value instanceof Integer number && method.getReturnType() == long.class
              ? (Object) number.longValue()
              : value;
        };
    Class<SupervisorConfiguration> type = SupervisorConfiguration.class;
    return SupervisorSettings.of(
        type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, values)));
  }

  /** The real ones are only in the packaged bundle. */
  private static Map<String, Range> ranges() {
    return Stream.of(PoolSetting.values())
        .collect(
            Collectors.toMap(
                PoolSetting::key,
                setting -> new Range(setting == PoolSetting.MAX_WORKERS ? 1 : 0, Long.MAX_VALUE)));
  }

  @AfterEach
  void stopClean() throws IOException {
    Background.run(supervisor::stop).get();
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
    assertNothingLeft();
    assertThat(Census.threads()).isEmpty();
    assertThat(connector.closedBeforeALink).isFalse();
    assertThat(connector.links).allMatch(link -> link.closes.get() == 1);
    Files.delete(sockets);
  }

  void assertNothingLeft() {
    assertThat(Census.processes()).isEmpty();
    // A sweep has a folder of its own there for a moment.
    await().until(() -> !Census.threads().contains("udf-test-sweep"));
    assertThat(sockets).isEmptyDirectory();
  }

  /** Runs in the test's folder. */
  Command shell(String script) {
    return Command.of("sh", "-c", "cd \"$FOLDER\"; " + script, "sh")
        .withEnvironment(Map.of("FOLDER", folder.toString()));
  }

  WorkerSpecification.Builder worker(String script) {
    return WorkerSpecification.builder().runner(shell(script));
  }

  /** A reusable worker that leaves when it is asked to. */
  WorkerSpecification.Builder pooled() {
    return worker(READY + until("\"$4.bye\"")).supportsReuse(true);
  }

  static List<PoolStatus.Worker> workers(WorkerDispatcher dispatcher) {
    return dispatcher.pool().orElseThrow().workers();
  }

  static List<PoolStatus.State> states(WorkerDispatcher dispatcher) {
    return workers(dispatcher).stream().map(PoolStatus.Worker::state).toList();
  }

  static void awaitStates(WorkerDispatcher dispatcher, PoolStatus.State... expected) {
    eventually(() -> assertThat(states(dispatcher)).containsExactly(expected));
  }

  static void eventually(Runnable assertion) {
    await().pollInterval(Duration.ofMillis(5)).untilAsserted(assertion::run);
  }

  /** Runs a session that ends cleanly, and returns its worker's pid. */
  static long use(WorkerDispatcher dispatcher, String scope) {
    Client client = new Client(dispatcher, scope).awaitReady();
    client.close(Ending.CLEAN);
    return client.pid();
  }

  /** Waits for the listeners to hear that the only worker is gone. */
  WorkerEnd awaitWorkerEnd() {
    eventually(() -> assertThat(activity.workers).hasSize(1));
    return activity.workers.element();
  }

  static List<String> logOf(Runnable action) {
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      action.run();
    } finally {
      System.setErr(original);
    }
    return log.toString(UTF_8).lines().toList();
  }

  static void kill(long pid) {
    ProcessHandle.of(pid).orElseThrow().destroyForcibly();
  }

  WorkerDispatcher supervise(WorkerSpecification.Builder specification) {
    return supervisor.supervise(specification.build(), connector);
  }

  Client open(WorkerSpecification.Builder specification) {
    return new Client(supervise(specification));
  }

  /** Waits for a time-out to be set, then lets it pass. */
  void expire(Duration timeout) {
    await().until(() -> timer.pending().contains(timeout));
    timer.advance(timeout);
  }

  /** The lines that scripts have written to a file. */
  List<String> lines(String file) {
    try {
      return Files.exists(folder.resolve(file))
          ? Files.readAllLines(folder.resolve(file))
          : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String awaitLine(String file) {
    await().until(() -> !lines(file).isEmpty());
    return lines(file).get(0);
  }

  void touch(String file) {
    try {
      Files.createFile(folder.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shell that waits until a test has touched the file. */
  static String until(String file) {
    return "while [ ! -e " + file + " ]; do sleep 0.02; done; ";
  }
}
