package io.udfdispatch.conformance.rules;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;

/** What passed in one direction during one rule, with repeats folded. */
final class Transcript {
  private static final int MAX_ENTRIES = 24;

  private record Entry(String text, int times) {
    @Override
    public String toString() {
      return times == 1 ? text : text + " x" + times;
    }
  }

  private final Deque<Entry> entries = new ArrayDeque<>();
  private boolean cut;

  void add(String text) {
    boolean repeat = !entries.isEmpty() && entries.getLast().text().equals(text);
    entries.addLast(new Entry(text, repeat ? entries.removeLast().times() + 1 : 1));
    if (entries.size() > MAX_ENTRIES) {
      entries.removeFirst();
      cut = true;
    }
  }

  /** Adds the text, unless it is the last thing said already. */
  void endWith(String text) {
    if (entries.isEmpty() || !entries.getLast().text().endsWith(text)) {
      add(text);
    }
  }

  @Override
  public String toString() {
    return entries.isEmpty()
        ? "nothing"
        : entries.stream()
            .map(Entry::toString)
            .collect(Collectors.joining(", ", cut ? "..., " : "", ""));
  }
}
