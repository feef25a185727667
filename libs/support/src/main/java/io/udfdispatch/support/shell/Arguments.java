package io.udfdispatch.support.shell;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One command's words, parted into options and operands. All after "--" are operands. */
public final class Arguments {
  private final Manual manual;
  private final Map<String, String> options = new HashMap<>();
  private final List<String> operands = new ArrayList<>();

  Arguments(Manual manual, List<String> words) {
    this.manual = manual;
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      if (word.equals("--")) {
        rest.forEachRemaining(operands::add);
      } else if (word.startsWith("--")) {
        readOption(word, rest);
      } else {
        operands.add(word);
      }
    }
  }

  private void readOption(String word, Iterator<String> rest) {
    if (manual.options().contains(word + "=")) {
      if (!rest.hasNext()) {
        throw misuse(word + " needs a value.");
      }
      options.put(word, rest.next());
    } else if (word.equals("--help") || (manual.options().contains(word) && !word.endsWith("="))) {
      options.put(word, "");
    } else {
      throw misuse("There is no option " + word + ".");
    }
  }

  public boolean has(String option) {
    return options.containsKey(option);
  }

  public Optional<String> value(String option) {
    return Optional.ofNullable(options.get(option));
  }

  public List<String> operands(int least, int most) {
    if (operands.size() < least) {
      throw misuse("An argument is missing.");
    }
    if (operands.size() > most) {
      throw misuse("\"" + operands.get(most) + "\" is one argument too many.");
    }
    return operands;
  }

  public long number(String what, String text) {
    if (!text.matches("[0-9]{1,15}")) {
      throw misuse(what + " must be a whole number, not \"" + text + "\".");
    }
    return Long.parseLong(text);
  }

  public RefusedException misuse(String fault) {
    return new RefusedException(fault + " " + manual.usage());
  }
}
