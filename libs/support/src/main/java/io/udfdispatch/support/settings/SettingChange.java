package io.udfdispatch.support.settings;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.text.Text;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Checks a new value, has it stored, and waits until it is in force.
 *
 * @param advice ends a refusal, with where the settings can be seen
 */
public record SettingChange(Supplier<List<Configurable>> owners, String advice) {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(20);

  /** A setting's values, as its component spells them. */
  public record Change(String before, String now) {}

  /**
   * Throws {@link RefusedException} unless the value is in force afterwards.
   *
   * @param store is given the PID of the setting's component
   */
  public Change apply(String name, String value, Consumer<String> store) {
    Configurable owner =
        owner(name)
            .orElseThrow(
                () ->
                    new RefusedException("There is no setting " + Text.line(name) + "." + advice));
    owner
        .objection(name, value)
        .ifPresent(
            objection -> {
              throw new RefusedException(objection);
            });
    String before = inForce(name).orElse("");
    return new Change(before, enforce(name, value, () -> store.accept(owner.pid())));
  }

  /** Ask anew each time: a component may restart to take its configuration. */
  private Optional<Configurable> owner(String name) {
    return owners.get().stream().filter(owner -> owner.defaults().containsKey(name)).findFirst();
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
                Stream.of(name + " is stored, but not in force yet." + advice), refusals(name))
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
