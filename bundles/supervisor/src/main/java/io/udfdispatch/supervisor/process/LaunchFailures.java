package io.udfdispatch.supervisor.process;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Says why a program could not be launched. The system's own words often point elsewhere. */
final class LaunchFailures {
  private LaunchFailures() {}

  static String explain(String program, IOException failure) {
    Optional<File> file = locate(program);
    if (file.isEmpty()) {
      return program.contains("/")
          ? "there is no file " + new File(program).getAbsolutePath() + ". Correct the path."
          : "there is no " + program + " on the host's PATH. Install it, or give its full path.";
    }
    if (file.get().isDirectory()) {
      return file.get() + " is a folder. Name the program itself.";
    }
    if (!file.get().canExecute()) {
      return file.get() + " is not executable. Run chmod +x on it.";
    }
    Throwable reason = failure.getCause() == null ? failure : failure.getCause();
    return "%s exists, but the system cannot run it (%s). If it is a script, check the interpreter on its #! line, and that its lines do not end in CRLF."
        .formatted(file.get(), reason.getMessage());
  }

  private static Optional<File> locate(String program) {
    String path = System.getenv().getOrDefault("PATH", "");
    Stream<File> candidates =
        program.contains("/")
            ? Stream.of(new File(program))
            : Arrays.stream(path.split(File.pathSeparator))
                .map(folder -> new File(folder, program));
    return candidates.filter(File::exists).findFirst();
  }
}
