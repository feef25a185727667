package io.udfdispatch.cli;

import io.udfdispatch.api.SpecificationReader;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.cli.table.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which function to run, and on what worker. */
final class FunctionOptions {
  private static final long MAX_PAYLOAD_BYTES = 1L << 30;
  private static final Pattern CLASS_IN_JAR = Pattern.compile("(?is)(.+\\.jar):([^/]+)");

  @Parameters(
      arity = "0..1",
      paramLabel = "FUNCTION",
      description = "A Java source file, F.java, or a class in a jar, lib.jar:com.acme.F.")
  @Nullable String function;

  @Option(
      names = "--spec",
      paramLabel = "FILE",
      description = "The specification of a worker to use in place of the Java worker.")
  @Nullable Path specification;

  @Option(
      names = "--payload",
      paramLabel = "FILE",
      description = "The function as that worker takes it, in place of FUNCTION.")
  @Nullable Path payload;

  @Option(
      names = "--payload-format",
      paramLabel = "TAG",
      description = "The name by which the worker knows the payload's format.")
  @Nullable String payloadFormat;

  @Option(
      names = "--dispatcher",
      paramLabel = "NAME",
      description = "Uses this dispatcher and no other. 'udf dispatchers' lists them.")
  @Nullable String dispatcher;

  /** Reads the function's file. */
  Udf.Builder function() {
    if (function != null) {
      if (payload != null || payloadFormat != null) {
        throw Failure.usage("Give either FUNCTION or --payload with --payload-format, not both.");
      }
      return javaFunction(function);
    }
    if (specification == null && payload == null && payloadFormat == null) {
      throw Failure.usage(
          "Name a function: F.java, lib.jar:com.acme.F, or --spec with --payload and"
              + " --payload-format.");
    }
    if (specification == null || payload == null) {
      throw missing(specification == null ? "--spec" : "--payload");
    }
    if (payloadFormat == null || payloadFormat.isEmpty()) {
      throw missing("--payload-format");
    }
    return fromFile(payloadFormat, payload);
  }

  /** The worker's specification, pinned to the dispatcher that was asked for. */
  WorkerSpecification worker(SpecificationReader reader) {
    WorkerSpecification worker =
        specification == null ? Installation.javaWorker() : reader.read(specification);
    if (dispatcher == null) {
      return worker;
    }
    String pinned = worker.properties().getOrDefault(WorkerSpecification.DISPATCHER, dispatcher);
    if (!pinned.equals(dispatcher)) {
      throw Failure.usage(
          "%s pins the dispatcher %s, which --dispatcher %s cannot override. Leave out the flag."
              .formatted(specification, pinned, dispatcher));
    }
    return worker.toBuilder().property(WorkerSpecification.DISPATCHER, dispatcher).build();
  }

  private static Udf.Builder javaFunction(String function) {
    Matcher classInJar = CLASS_IN_JAR.matcher(function);
    if (classInJar.matches()) {
      return fromFile("java-jar", Path.of(classInJar.group(1))).name(classInJar.group(2));
    }
    if (function.endsWith(".java")) {
      return fromFile("java-source", Path.of(function));
    }
    throw Failure.usage(
        "Cannot run '%s'. Name a source file, as in F.java, or a jar and a class, as in %s."
            .formatted(function, "lib.jar:com.acme.F"));
  }

  private static Udf.Builder fromFile(String format, Path file) {
    Optional<String> obstacle = FileErrors.whyUnreadable(file);
    if (obstacle.isPresent()) {
      throw unreadable(file, obstacle.get());
    }
    try {
      if (Files.size(file) > MAX_PAYLOAD_BYTES) {
        throw unreadable(file, "a function may take at most 1 GiB.");
      }
      return Udf.builder(format, Files.readAllBytes(file)).name(String.valueOf(file.getFileName()));
    } catch (IOException failure) {
      throw unreadable(file, FileErrors.describe(failure));
    }
  }

  private static Failure unreadable(Path file, String cause) {
    return Failure.usage("Cannot read " + file + ": " + cause);
  }

  private static Failure missing(String flag) {
    return Failure.usage(
        flag + " is missing. Without FUNCTION, give --spec, --payload and --payload-format.");
  }
}
