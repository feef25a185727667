package io.udfdispatch.itests.grpc;

import io.udfdispatch.fixtures.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Command lines for child JVMs on the tests' own class path. */
final class Jvm {
  /** The gRPC bundle would bring a second Netty, and the Java worker a second SLF4J provider. */
  private static final String LEFT_OUT = "udf-(dispatch-)?(grpc|worker).*";

  private Jvm() {}

  static List<String> command(Class<?> main, String... flags) {
    List<String> words = ChildJvm.words();
    words.addAll(List.of(flags));
    words.add(main.getName());
    return words;
  }

  /** As a variable, the class path stays out of the messages that quote a command. */
  static Map<String, String> environment() {
    return Map.of("CLASSPATH", jars() + File.pathSeparator + entries(Files::isDirectory));
  }

  /**
   * They lead the class path, since Java uses a class archive only for what precedes any folder.
   */
  static String jars() {
    return entries(Files::isRegularFile);
  }

  private static String entries(Predicate<Path> kind) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> kind.test(Path.of(entry)))
        .filter(entry -> !Path.of(entry).getFileName().toString().matches(LEFT_OUT))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
