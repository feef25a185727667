package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a process's output line by line in bounded memory, and keeps the end of it for errors. */
final class OutputTail {
  static final int KEPT_LINES = 50;
  static final int LONGEST_LINE = 2000;

  private final Consumer<String> onLine;
  private final Deque<String> lines = new ArrayDeque<>();
  private final StringBuilder unfinished = new StringBuilder();

  OutputTail(Consumer<String> onLine) {
    this.onLine = onLine;
  }

  /** Reads to the end. A longer line comes in pieces, and bytes that are not UTF-8 as U+FFFD. */
  void read(InputStream output) {
    char[] buffer = new char[4096];
    try (Reader reader = new InputStreamReader(output, UTF_8)) {
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        append(buffer, count).forEach(onLine);
      }
    } catch (IOException e) {
      // The JDK closes the pipe when the process exits, which is the end of the output too.
    }
    finish().ifPresent(onLine);
  }

  synchronized String text() {
    return Stream.concat(lines.stream(), Stream.of(unfinished.toString()))
        .collect(Collectors.joining("\n"))
        .stripTrailing();
  }

  private synchronized List<String> append(char[] characters, int count) {
    List<String> finished = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      char next = characters[i];
      if (next == '\n') {
        finished.add(endLine());
        continue;
      }
      if (unfinished.length() >= LONGEST_LINE && !Character.isLowSurrogate(next)) {
        finished.add(endLine());
      }
      unfinished.append(next);
    }
    return finished;
  }

  private synchronized Optional<String> finish() {
    return unfinished.isEmpty() ? Optional.empty() : Optional.of(endLine());
  }

  private String endLine() {
    String line = unfinished.toString().stripTrailing();
    unfinished.setLength(0);
    if (lines.size() == KEPT_LINES) {
      lines.removeFirst();
    }
    lines.addLast(line);
    return line;
  }
}
