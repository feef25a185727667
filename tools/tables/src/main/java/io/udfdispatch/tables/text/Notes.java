package io.udfdispatch.tables.text;

import io.udfdispatch.support.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tells the user what was inferred. Each topic takes one line, however many columns it has. */
final class Notes implements AutoCloseable {
  private static final int LONGEST_QUOTE = 60;

  private final Consumer<String> listener;
  private final Map<String, String> firstByTopic = new LinkedHashMap<>();
  private final Map<String, List<String>> othersByTopic = new HashMap<>();

  Notes(Consumer<String> listener) {
    this.listener = listener;
  }

  /** A user's text, made safe and short for a message. */
  static String quote(String text) {
    String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return "'" + Text.blanked(shown) + "'";
  }

  /** The flag that gives a column a type, as it is typed into a shell. */
  static String typeFlag(String column, String type) {
    return "--type " + shellWord(column + "=" + type);
  }

  static String shellWord(String text) {
    return text.matches("[\\w=/.-]+") ? text : quote(text.replace("'", "'\\''"));
  }

  void add(String note) {
    listener.accept(note);
  }

  void add(String topic, String column, String note) {
    if (firstByTopic.putIfAbsent(topic, "the column " + quote(column) + " " + note) != null) {
      othersByTopic.computeIfAbsent(topic, unused -> new ArrayList<>()).add(quote(column));
    }
  }

  /** Gives out the notes on columns. They are due after a failure too, which they may explain. */
  @Override
  public void close() {
    firstByTopic.forEach(
        (topic, note) -> add(note + likewise(othersByTopic.getOrDefault(topic, List.of()))));
  }

  private static String likewise(List<String> columns) {
    int shown = Math.min(5, columns.size());
    String rest = columns.size() > shown ? " and " + (columns.size() - shown) + " more" : "";
    return shown == 0
        ? ""
        : " Likewise " + String.join(", ", columns.subList(0, shown)) + rest + ".";
  }
}
