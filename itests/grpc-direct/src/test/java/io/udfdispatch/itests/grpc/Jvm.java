package io.udfdispatch.itests.grpc;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Command lines for child JVMs on the tests' own class path. */
final class Jvm {
  private Jvm() {}

  /** The flags favour a quick start, and silence what newer JDKs say about Netty. */
  static List<String> command(Class<?> main, String... flags) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    words.add("--enable-native-access=ALL-UNNAMED");
    if (Runtime.version().feature() >= 24) {
      words.add("--sun-misc-unsafe-memory-access=allow");
    }
    words.addAll(List.of(flags));
    words.add(main.getName());
    return words;
  }

  /** As a variable, the class path stays out of the messages that quote a command. */
  static Map<String, String> environment() {
    return Map.of("CLASSPATH", System.getProperty("java.class.path"));
  }
}
