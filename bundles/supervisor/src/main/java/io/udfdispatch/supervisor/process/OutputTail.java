package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a process's output line by line in bounded memory, and keeps the end of it for errors. */
final class OutputTail {
  static final int KEPT_LINES = 50;
  static final int LONGEST_LINE = 2000;

  private static final int READ_CHARACTERS = 4096;

  /** Enough to empty the largest pipe, and a limit on an orphan that goes on writing. */
  private static final int CATCH_UP_READS = 256;

  private final Reader output;
  private final Consumer<String> onLine;
  private final ReentrantLock reading = new ReentrantLock();
  private final char[] buffer = new char[READ_CHARACTERS];
  private final Queue<String> unlogged = new ConcurrentLinkedQueue<>();
  private final Deque<String> lines = new ArrayDeque<>();
  private final StringBuilder unfinished = new StringBuilder();
  private long lineCount;

  OutputTail(InputStream output, Consumer<String> onLine) {
    this.output = new InputStreamReader(output, UTF_8);
    this.onLine = onLine;
  }

  /** Reads to the end. A longer line comes in pieces, and bytes that are not UTF-8 as U+FFFD. */
  void follow() {
    try (output) {
      while (readSome()) {
        log();
      }
    } catch (IOException e) {
      // The JDK closes the pipe when the process exits, which is the end of the output too.
    }
    finish();
    log();
  }

  /** Reads what an exited process has left in the pipe, however far a slow logger lags behind. */
  void catchUp(Deadline deadline) {
    if (!deadline.await(nanos -> reading.tryLock(nanos, NANOSECONDS))) {
      return;
    }
    try {
      int reads = 0;
      while (reads < CATCH_UP_READS && output.ready() && readSome()) {
        reads++;
      }
    } catch (IOException e) {
      // It has been read to the end already.
    } finally {
      reading.unlock();
    }
  }

  private boolean readSome() throws IOException {
    reading.lock();
    try {
      int count = output.read(buffer);
      append(buffer, count);
      return count >= 0;
    } finally {
      reading.unlock();
    }
  }

  private void log() {
    for (String line = unlogged.poll(); line != null; line = unlogged.poll()) {
      onLine.accept(line);
    }
  }

  synchronized long lineCount() {
    return lineCount;
  }

  /** What is kept, without the first so many lines that were ever read. */
  synchronized String text(long skippedLines) {
    long forgotten = lineCount - lines.size();
    Stream<String> wanted = lines.stream().skip(Math.max(skippedLines - forgotten, 0));
    return Stream.concat(wanted, Stream.of(unfinished.toString()))
        .collect(Collectors.joining("\n"))
        .stripTrailing();
  }

  private synchronized void append(char[] characters, int count) {
    for (int i = 0; i < count; i++) {
      char next = characters[i];
      if (next == '\n') {
        endLine();
        continue;
      }
      if (unfinished.length() >= LONGEST_LINE && !Character.isLowSurrogate(next)) {
        endLine();
      }
      unfinished.append(next);
    }
  }

  private synchronized void finish() {
    if (!unfinished.isEmpty()) {
      endLine();
    }
  }

  private void endLine() {
    String line = unfinished.toString().stripTrailing();
    unfinished.setLength(0);
    if (lines.size() == KEPT_LINES) {
      lines.removeFirst();
    }
    lines.addLast(line);
    lineCount++;
    unlogged.add(line);
  }
}
