package io.udfdispatch.console.text;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses which of the host's variables to treat as secrets. Workers inherit them all, and a
 * secret's name can be anything. So a value counts as one unless it is plainly harmless: hiding
 * HOME or LANG would make every traceback unreadable.
 */
final class InheritedSecrets {
  private static final Pattern HARMLESS_NAME =
      Pattern.compile("LANG|LANGUAGE|LC_\\w+|TZ|TERM|USER|LOGNAME|HOSTNAME");

  /** Only its name can tell the word "production" from the password "swordfish". */
  private static final Pattern SETTING_NAME =
      Pattern.compile(
          "(?i)(.*_)?(ENV|ENVIRONMENT|STAGE|PROFILE|MODE|LEVEL|FORMAT|TYPE|CLASS|NAME|NAMESPACE|USER"
              + "|USERNAME|GROUP|HOST|REGION|VERSION|OS|ARCH|LANG|EDITOR|PAGER|SHELL|TIMEOUT|SIZE|PID)");

  /** A short word or number. */
  private static final Pattern PLAIN_VALUE = Pattern.compile("[A-Za-z][a-z]{0,11}|\\d{1,15}");

  /** A version such as "3.12.1", or an IP address. */
  private static final Pattern DOTTED_NUMBER = Pattern.compile("\\d{1,4}(\\.\\d{1,4}){1,3}");

  private InheritedSecrets() {}

  /** Reads the disk. */
  static List<String> among(Map<String, String> variables) {
    return variables.entrySet().stream()
        .filter(variable -> !isHarmless(variable.getKey(), variable.getValue()))
        .map(Map.Entry::getValue)
        .toList();
  }

  private static boolean isHarmless(String name, String value) {
    return HARMLESS_NAME.matcher(name).matches()
        || isPaths(value)
        || (isSetting(name, value) && !Secrets.isSecretName(name));
  }

  private static boolean isSetting(String name, String value) {
    return DOTTED_NUMBER.matcher(value).matches()
        || (PLAIN_VALUE.matcher(value).matches() && SETTING_NAME.matcher(name).matches());
  }

  /** A key in Base64 may start with a slash too, so one of the paths must exist. */
  private static boolean isPaths(String value) {
    return value.startsWith("/")
        && Stream.of(value.split(File.pathSeparator)).anyMatch(path -> new File(path).exists());
  }
}
