package io.udfdispatch.worker;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share one worker, which each must leave idle, silent and fit for the next. */
abstract class SharedWorker {
  static WorkerProcess worker;

  @TempDir Path folder;

  @BeforeAll
  static void startWorker(@TempDir Path home) throws IOException {
    worker = WorkerProcess.start(home);
  }

  @AfterEach
  void workerIsIdle() throws IOException {
    worker.assertIdle();
  }

  @AfterAll
  static void stopWorker() {
    worker.close();
  }
}
