package io.udfdispatch.console.shell;

import static java.util.stream.Collectors.joining;

import io.udfdispatch.console.host.Host;
import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.text.Table;
import io.udfdispatch.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:settings}. */
record SettingsAction(Host host) implements Action {
  private static final String SUMMARY =
      "Lists the settings in force, their defaults, and what was refused.";
  private static final String SYNTAX = "[TEXT]";

  private record Row(String pid, String name, String value, String byDefault) {}

  @Descriptor(SUMMARY)
  public void settings(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "settings",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        TEXT keeps only the settings that have it in their name or PID. A star marks a
        value that is not the default. udf:set changes one.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    String text = arguments.operands(0, 1).stream().findFirst().orElse("");
    Predicate<String> matches =
        name -> name.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
    List<Row> rows = new ArrayList<>();
    List<String> refusals = new ArrayList<>();
    for (Configurable owner : host.configurables()) {
      Map<String, String> defaults = owner.defaults();
      for (Map.Entry<String, String> setting : new TreeMap<>(owner.values()).entrySet()) {
        String name = setting.getKey();
        if (matches.test(name) || matches.test(owner.pid())) {
          rows.add(new Row(owner.pid(), name, setting.getValue(), defaults.getOrDefault(name, "")));
        }
      }
      refusals.addAll(owner.refusals());
    }
    Table<Row> table =
        new Table<>(rows)
            .words("Pid", Row::pid)
            .words("Name", Row::name)
            .words("", row -> row.value().equals(row.byDefault()) ? "" : "*")
            .words("Value", row -> show(row.value()))
            .words("Default", row -> show(row.byDefault()));
    out.accept(table.renderOr("No setting has \"" + Text.line(text) + "\" in its name or PID."));
    if (!refusals.isEmpty()) {
      out.accept(refusals.stream().map(Text::line).collect(joining("\n  ", "\nRefused:\n  ", "")));
    }
  }

  static String show(String value) {
    return value.isEmpty() ? "(empty)" : Text.line(value);
  }
}
