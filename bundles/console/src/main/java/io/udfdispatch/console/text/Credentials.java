package io.udfdispatch.console.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the credentials inside a longer value, since a library may quote one of them alone. */
final class Credentials {
  private static final Pattern URL_PASSWORD = Pattern.compile("://[^/:@\\s]*:([^/\\s]+)@");

  /** A token may stand in a URL in place of the user. A word such as "postgres" is no token. */
  private static final Pattern URL_TOKEN =
      Pattern.compile("://(?![a-z]{1,12}[:@])([^/:@\\s]+)(?::[^/\\s]*)?@");

  /** As in an Authorization header. */
  private static final Pattern AFTER_SCHEME =
      Pattern.compile("(?i)\\b(?:bearer|basic|token|apikey) +([^\\s\"',;]+)");

  /** The name of an entry in a query, a connection string, a list of flags or JSON. */
  private static final Pattern NAME = Pattern.compile("(?<![\\w.-])([\\w.-]++)[\"']?\\h*[=:]\\h*");

  /** Each format ends a value in its own way, and the format is not known, so all are tried. */
  private static final List<Pattern> VALUES =
      Stream.of(
              "\"([^\"]*)",
              "'([^']*)",
              "\\{([^}]*)",
              "([^;\\v]*)",
              "([^&\\s]*)",
              "([^&;,\\s]*)",
              "(\\S*)")
          .map(Pattern::compile)
          .toList();

  private Credentials() {}

  /** Each as it is written, and as it reads without a URL's escapes. */
  static Stream<String> within(String value) {
    Stream<String> byPlace =
        Stream.of(URL_PASSWORD, URL_TOKEN, AFTER_SCHEME)
            .flatMap(pattern -> pattern.matcher(value).results())
            .map(match -> match.group(1));
    Stream<String> byName =
        NAME.matcher(value)
            .results()
            .filter(name -> Secrets.isSecretName(name.group(1)))
            .flatMap(name -> valuesAt(value, name.end()));
    return Stream.concat(byPlace, byName).flatMap(Credentials::withDecoded);
  }

  private static Stream<String> valuesAt(String text, int start) {
    return VALUES.stream()
        .map(pattern -> pattern.matcher(text).region(start, text.length()))
        .filter(Matcher::lookingAt)
        .map(match -> match.group(1).strip());
  }

  private static Stream<String> withDecoded(String credential) {
    try {
      return Stream.of(credential, URLDecoder.decode(credential.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException notEscaped) {
      return Stream.of(credential);
    }
  }
}
