package io.udfdispatch.itests.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.itests.grpc.worker.Journal;
import io.udfdispatch.support.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/**
 * Gives a test a scope on a platform that all tests share. Afterwards it releases the scope, and
 * fails the test if a process, thread, descriptor or socket directory is left.
 */
final class Rig implements BeforeEachCallback, AfterEachCallback {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private final WorkerScope scope = WorkerScope.named(UUID.randomUUID().toString());
  private Platform platform;
  private Path folder;
  private Journal journal;
  private List<String> threadsBefore;
  private long descriptorsBefore;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("rig-");
    journal = new Journal(folder.resolve("journal"));
    platform =
        context
            .getRoot()
            .getStore(Namespace.GLOBAL)
            .getOrComputeIfAbsent(Platform.class, type -> warmPlatform(), Platform.class);
    threadsBefore = threads();
    descriptorsBefore = descriptors();
  }

  /** The JDK opens a few descriptors for good on first use, which must not count as leaks. */
  private Platform warmPlatform() {
    // A worker's first Manage call loads classes, and must not be cut short by SIGTERM.
    Platform started = Platform.builder().set("shutdownTimeoutMillis", 5000).start();
    List<String> idle = Census.threads();
    WorkerSpecification exits =
        WorkerSpecification.builder()
            .runner(Command.of("false"))
            .connection(WorkerSpecification.Connection.TCP)
            .build();
    Scripts.failure(() -> started.manager().open(exits, scope, Scripts.udf("").build()));
    ClassArchive.make(started.manager(), scope, new Journal(folder.resolve("rehearsal")));
    eventually(() -> assertThat(Census.threads()).isEqualTo(idle));
    return started;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    try {
      release();
      eventually(this::assertNothingLeft);
    } finally {
      Folders.delete(folder);
    }
  }

  void assertNothingLeft() {
    assertOnlyAnUnclosedSessionIsLeft();
    assertThat(threads()).isEqualTo(threadsBefore);
  }

  /** The manager keeps a thread for as long as a session may be forgotten. */
  void assertOnlyAnUnclosedSessionIsLeft() {
    assertNoWorkerLeft();
    assertThat(threads())
        .filteredOn(name -> !name.equals("udf-manager-forgotten-sessions"))
        .isEqualTo(threadsBefore);
    assertThat(descriptors()).as("open sockets, pipes and pollers").isEqualTo(descriptorsBefore);
  }

  void assertNoWorkerLeft() {
    assertThat(Census.processes()).isEmpty();
    assertThat(pids()).noneMatch(Census::isRunning);
    assertThat(sockets()).allSatisfy(socket -> assertThat(socket.getParent()).doesNotExist());
  }

  /** A timer's thread lingers for a second, which only the warm-up and CloseIT wait out. */
  private static List<String> threads() {
    return Census.threads().stream().filter(name -> !name.contains("-timer")).toList();
  }

  /** Regular files are left out, since class loaders open jars as they need them. */
  private static long descriptors() {
    try (Stream<Path> open = Files.list(Path.of("/dev/fd"))) {
      return open.filter(each -> Files.exists(each) && !Files.isRegularFile(each)).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void eventually(Runnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(assertion::run);
  }

  DispatcherManager manager() {
    return platform.manager();
  }

  void release() {
    manager().release(scope);
  }

  Path folder() {
    return folder;
  }

  Journal journal() {
    return journal;
  }

  WorkerSpecification.Builder worker(String... options) {
    return Scripts.worker(journal, options);
  }

  /** A worker that is a shell script. The journal is its $0, and the socket's path its $4. */
  WorkerSpecification.Builder shell(String script) {
    String note = "printf 'connection %s\\npid %s\\n' \"$4\" $$ >>\"$0\"; ";
    return WorkerSpecification.builder()
        .runner(Command.of("sh", "-c", note + script, journal.file().toString()));
  }

  WorkerSession open(String script) {
    return open(worker(), Scripts.udf(script));
  }

  WorkerSession open(WorkerSpecification.Builder worker, Udf.Builder udf) {
    return manager().open(worker.build(), scope, udf.build());
  }

  List<Long> pids() {
    return journal.entries("pid").stream().map(Long::valueOf).toList();
  }

  List<Path> sockets() {
    return journal.entries("connection").stream().map(Path::of).filter(Path::isAbsolute).toList();
  }

  /** The kinds of message that workers have read, in order. */
  List<String> received() {
    return journal.entries("in");
  }

  void awaitNote(String line) {
    eventually(() -> assertThat(journal.lines()).contains(line));
  }

  void killWorker() {
    ProcessHandle.of(pids().get(0)).orElseThrow().destroyForcibly();
  }
}
