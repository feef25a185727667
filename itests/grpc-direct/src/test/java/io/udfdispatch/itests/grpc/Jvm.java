package io.udfdispatch.itests.grpc;

import io.udfdispatch.fixtures.ChildJvm;
import java.util.List;
import java.util.Map;

/** Command lines for child JVMs on the tests' own class path. */
final class Jvm {
  private Jvm() {}

  static List<String> command(Class<?> main, String... flags) {
    List<String> words = ChildJvm.words();
    words.addAll(List.of(flags));
    words.add(main.getName());
    return words;
  }

  /** As a variable, the class path stays out of the messages that quote a command. */
  static Map<String, String> environment() {
    return Map.of("CLASSPATH", System.getProperty("java.class.path"));
  }
}
