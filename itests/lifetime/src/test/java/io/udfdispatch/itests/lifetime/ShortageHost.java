package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.api.WorkerSpecification.Connection;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Numbers;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A host that uses up all descriptors, or all room in its temp folder, before its first session. It
 * then gives back a little at a time, so that each step of a start meets the shortage in turn.
 *
 * <p>Its arguments are {@code descriptors} or {@code space}, and a transport.
 */
final class ShortageHost {
  private static final int FILE_BYTES = 64 << 10;

  private final Deque<Closeable> hoard = new ArrayDeque<>();
  private final DispatcherManager manager;
  private final WorkerSpecification worker;
  private final Udf echo = OnPlatform.python(OnPlatform.ECHO).build();

  private ShortageHost(DispatcherManager manager, String transport) {
    this.manager = manager;
    WorkerSpecification.Builder python = Workers.python();
    worker =
        (transport.equals("tcp")
                ? python.connection(Connection.TCP)
                : python.property("transport", transport))
            .build();
  }

  public static void main(String[] arguments) throws Exception {
    String temp = System.getProperty("java.io.tmpdir");
    try (Platform platform = Platform.builder().set("socketDirectory", temp).start()) {
      ShortageHost host = new ShortageHost(platform.manager(), arguments[1]);
      host.useUp(arguments[0].equals("space") ? Path.of(temp) : null);
      host.tryUntilASessionOpens();
      host.giveBack(Integer.MAX_VALUE);
      host.echo();
    }
  }

  /** Fills the folder, or takes all descriptors if there is none. */
  private void useUp(Path folder) {
    try {
      while (true) {
        if (folder == null) {
          hoard.push(new FileInputStream("/dev/null"));
        } else {
          Path file = folder.resolve("filler" + hoard.size());
          hoard.push(() -> Files.deleteIfExists(file));
          Files.write(file, new byte[FILE_BYTES]);
        }
      }
    } catch (IOException expected) {
      System.out.println("used up: " + expected);
    }
  }

  private void tryUntilASessionOpens() throws IOException {
    for (; !hoard.isEmpty(); giveBack(1)) {
      try {
        manager.open(worker, OnPlatform.A, echo).close();
        return;
      } catch (UdfException e) {
        System.out.println(
            "failed, "
                + (e.isRetryable() ? "retryable: " : "for good: ")
                + e.summary().replace('\n', ' '));
      } finally {
        // This closes the dispatcher, so that no back-off delays the next attempt.
        manager.release(OnPlatform.A);
      }
    }
  }

  private void giveBack(int count) throws IOException {
    for (int i = 0; i < count && !hoard.isEmpty(); i++) {
      hoard.pop().close();
    }
  }

  private void echo() {
    WorkerSession session = manager.open(worker, WorkerScope.DEFAULT, echo);
    assertThat(OnPlatform.drain(session, new Numbers(7, 1, 1))).containsExactly(7L);
    System.out.println("recovered on " + session.dispatcher().description());
  }
}
