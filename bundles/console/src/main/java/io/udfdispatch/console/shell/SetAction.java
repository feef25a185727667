package io.udfdispatch.console.shell;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.console.host.Host;
import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.text.Text;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.felix.service.command.Descriptor;

/** {@code udf:set}. */
record SetAction(Host host, StoredSettings store) implements Action {
  private static final String SUMMARY = "Changes a setting, and waits until it is in force.";
  private static final String SYNTAX = "NAME VALUE";

  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(20);

  @Descriptor(SUMMARY)
  public void set(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "set",
        SUMMARY,
        SYNTAX,
        Set.of(),
        """
        NAME is one of udf:settings. Commas part a list's items, and '' is empty. A
        value that would be refused is not stored. Config Admin keeps the change, and
        open sessions go on.
        """);
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    List<String> words = arguments.operands(2, 2);
    String name = words.get(0);
    String value = words.get(1);
    Configurable owner =
        owner(name)
            .orElseThrow(
                () ->
                    new RefusedException(
                        "There is no setting " + Text.line(name) + ". udf:settings lists them."));
    owner
        .objection(name, value)
        .ifPresent(
            objection -> {
              throw new RefusedException(objection);
            });
    String before = inForce(name).orElse("");
    String now = enforce(name, value, () -> store.put(owner.pid(), name, value));
    out.accept(
        "%s is now %s. It was %s."
            .formatted(name, SettingsAction.show(now), SettingsAction.show(before)));
  }

  /** Ask anew each time: a component may restart to take its configuration. */
  private Optional<Configurable> owner(String name) {
    return host.configurables().stream()
        .filter(owner -> owner.defaults().containsKey(name))
        .findFirst();
  }

  private Optional<String> inForce(String name) {
    return owner(name).map(owner -> owner.values().get(name));
  }

  private Stream<String> refusals(String name) {
    return owner(name).stream().flatMap(owner -> owner.refusals().stream());
  }

  private boolean isRefused(String name) {
    return refusals(name).anyMatch(refusal -> refusal.contains(name));
  }

  /**
   * Returns the value once it is in force. Some are refused only when they are tried, such as a
   * port that is taken. A refusal that stood before the change may still be of the old value.
   */
  String enforce(String name, String value, Runnable change) {
    boolean wasRefused = isRefused(name);
    change.run();
    Deadline deadline = Deadline.after(TIME_LIMIT);
    try {
      while (!deadline.hasPassed()) {
        Optional<String> taken = inForce(name).filter(now -> meaning(now).equals(meaning(value)));
        if (taken.isPresent()) {
          return taken.get();
        }
        if (!wasRefused && isRefused(name)) {
          break;
        }
        MILLISECONDS.sleep(POLL.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new RefusedException(
        Stream.concat(
                Stream.of(name + " is stored, but not in force yet. See udf:settings."),
                refusals(name))
            .collect(joining(" ")));
  }

  /** A component spells a value its own way: "a, b" as "a,b", "007" as "7", "TRUE" as "true". */
  private static List<String> meaning(String value) {
    return Stream.of(value.split(",", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .map(item -> item.matches("-?[0-9]+") ? new BigInteger(item).toString() : item)
        .map(item -> item.matches("(?i)true|false") ? item.toLowerCase(Locale.ROOT) : item)
        .toList();
  }
}
