package io.udfdispatch.tables.text;

import io.udfdispatch.support.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the user what was inferred. Each kind of note takes one line, however often it applies. */
@SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
final class Notes {
  private static final int MOST_NAMES = 5;

  private final Map<String, List<String>> byKind = new LinkedHashMap<>();
  private final Set<List<String>> noted = new HashSet<>();

  /** A user's text, made safe and short for a message. */
  static String quote(String text) {
    return "'" + Text.start(text, 60) + "'";
  }

  /** The flag that gives a column a type, as it is typed into a shell. */
  static String typeFlag(String column, String type) {
    return "--type " + shellWord(column + "=" + type);
  }

  static String shellWord(String text) {
    return text.matches("[\\w=/.-]+") ? text : quote(text.replace("'", "'\\''"));
  }

  void addOnce(String format, Object... values) {
    byKind.computeIfAbsent(format, kind -> List.of(kind.formatted(values)));
  }

  void add(String column, String format, @Nullable Object... values) {
    if (!noted.add(List.of(column, format))) {
      return;
    }
    List<String> lines = byKind.computeIfAbsent(format, kind -> new ArrayList<>());
    lines.add(
        lines.isEmpty()
            ? "the column " + quote(column) + " " + format.formatted(values)
            : quote(column));
  }

  void sendTo(Consumer<String> listener) {
    for (List<String> lines : byKind.values()) {
      int shown = Math.min(MOST_NAMES + 1, lines.size());
      String rest = lines.size() > shown ? " and " + (lines.size() - shown) + " more." : ".";
      String others = " Likewise " + String.join(", ", lines.subList(1, shown)) + rest;
      listener.accept(lines.get(0) + (shown > 1 ? others : ""));
    }
  }
}
