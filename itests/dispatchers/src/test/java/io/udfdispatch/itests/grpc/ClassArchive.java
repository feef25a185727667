package io.udfdispatch.itests.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Census;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.itests.grpc.worker.Journal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The libraries' classes that a scripted worker loads, parsed once for all that tests start. */
final class ClassArchive {
  private static final Path FILE = Path.of("target/scripted.jsa");
  private static final Path CLASSES = Path.of("target/scripted.classes");
  private static final Path LOG = Path.of("target/scripted.log");

  private ClassArchive() {}

  /** For a worker's JVM, which does without the archive if there is none. */
  static List<String> flags() {
    return ChildJvm.archiveFlags(FILE);
  }

  /** Runs one session to learn which classes those are, and releases the scope. */
  static void make(DispatcherManager manager, WorkerScope scope, Journal journal) {
    var worker = Scripts.worker(List.of("-XX:DumpLoadedClassList=" + CLASSES), journal).build();
    try (WorkerSession session = manager.open(worker, scope, Scripts.udf("init echo").build())) {
      assertThat(session.pull(Scripts.input(1))).isPresent();
    }
    manager.release(scope);
    Rig.eventually(() -> assertThat(Census.processes()).isEmpty());
    try {
      dump();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void dump() throws IOException {
    List<String> words = ChildJvm.words();
    words.addAll(List.of("-Xshare:dump", "-XX:SharedArchiveFile=" + FILE));
    words.addAll(List.of("-XX:SharedClassListFile=" + CLASSES, "-cp", Jvm.jars()));
    Process dump =
        new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(LOG.toFile()).start();
    try {
      assertThat(dump.onExit()).succeedsWithin(Rig.PATIENCE.multipliedBy(4));
      assertThat(dump.exitValue()).as(Files.readString(LOG)).isZero();
    } finally {
      dump.destroyForcibly();
    }
  }
}
