package io.udfdispatch.console.text;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.WorkerSpecification;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps the values of a worker's variables, and credentials, out of what is shown. Errors and
 * workers quote them, so leaving them out of the console's own words is not enough.
 */
public final class Secrets {
  private static final String HIDDEN = "(hidden)";

  /** Hiding every "1" and "true" would leave nothing readable. */
  private static final int SHORTEST = 6;

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)token|secret|pass(?!ed)|pwd|auth|credential|key|certificate|cafile|signature|(?<![a-z])(pw|pin|sig)(?![a-z])");

  private static final List<String> INHERITED = InheritedSecrets.among(System.getenv());

  /** How protobuf's parser quotes JSON of the wrong shape, which may be a whole environment. */
  private static final Pattern QUOTED_JSON =
      Pattern.compile("(?s)(but (?:found|got):? |value: (?=[\\[{])).*");

  private Secrets() {}

  /** The text without that specification's secrets, and without the host's. */
  public static String hide(WorkerSpecification specification, String text) {
    return hide(specification, INHERITED, text);
  }

  static String hide(WorkerSpecification specification, List<String> inherited, String text) {
    Stream<String> ofCommands =
        Stream.of(
                specification.runner(),
                specification.verification(),
                specification.installation(),
                specification.cleanup())
            .flatMap(Optional::stream)
            .flatMap(Secrets::secretsOf);
    Stream<String> credentials =
        specification.properties().entrySet().stream()
            .filter(property -> isSecretName(property.getKey()))
            .map(Map.Entry::getValue);
    // The longest first, since one may hold another.
    List<String> secrets =
        Stream.concat(Stream.concat(ofCommands, credentials), inherited.stream())
            .flatMap(Secrets::withParts)
            .filter(value -> value.length() >= SHORTEST)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    String shown = text;
    for (String secret : secrets) {
      shown = shown.replace(secret, HIDDEN);
    }
    return shown;
  }

  /** Its variables, and the values in such arguments as --token=VALUE and --token VALUE. */
  private static Stream<String> secretsOf(Command command) {
    List<String> secrets = new ArrayList<>(command.environment().values());
    List<String> words = command.words();
    for (int index = 0; index < words.size(); index++) {
      String[] flag = words.get(index).split("=", 2);
      if (flag[0].startsWith("-") && isSecretName(flag[0])) {
        if (flag.length == 2) {
          secrets.add(flag[1]);
        } else if (index + 1 < words.size()) {
          secrets.add(words.get(index + 1));
        }
      }
    }
    return secrets.stream();
  }

  /** Output is cut by lines, and a library may quote only the credential in a value. */
  private static Stream<String> withParts(String secret) {
    return Stream.concat(secret.lines().map(String::strip), Credentials.within(secret));
  }

  /** What is wrong with a file, without the JSON that the parser quotes from it. */
  public static String hideQuoted(String fault) {
    return QUOTED_JSON.matcher(fault).replaceFirst("$1" + HIDDEN + ".");
  }

  static boolean isSecretName(String key) {
    return SECRET_KEY.matcher(key).find();
  }
}
