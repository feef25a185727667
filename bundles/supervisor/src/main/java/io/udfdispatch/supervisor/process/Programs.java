package io.udfdispatch.supervisor.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a program, or says why it cannot run. The system's own words often point elsewhere. */
final class Programs {
  /** The host's PATH, followed by where every system has its own tools. */
  static final String TOOL_PATH = hostPath() + ":/usr/bin:/bin";

  private static final Pattern SHEBANG = Pattern.compile("#![ \\t]*([\\p{Graph}\\r]+)[ \\t\\n]");
  private static final int LONGEST_SHEBANG = 256;

  private Programs() {}

  private static String hostPath() {
    return System.getenv().getOrDefault("PATH", "/usr/bin:/bin");
  }

  /** Finds one of the system's own tools. */
  static Optional<String> tool(String name) {
    return candidates(name, TOOL_PATH).stream()
        .filter(Programs::isProgram)
        .map(File::getAbsolutePath)
        .findFirst();
  }

  /**
   * Returns the program's absolute path. Links are kept, since a program may go by its name.
   *
   * @throws IOException whose message says why it cannot run, and how to repair that
   */
  static String resolve(String program) throws IOException {
    List<File> candidates = candidates(program, hostPath());
    Optional<File> found = candidates.stream().filter(Programs::isProgram).findFirst();
    if (found.isEmpty()) {
      throw new IOException(whyNot(program, candidates));
    }
    Optional<String> interpreter = interpreter(found.get());
    if (interpreter.isPresent() && !isProgram(new File(interpreter.get()))) {
      throw new IOException(
          interpreter.get().endsWith("\r")
              ? found.get() + " has CRLF line endings, which spoil its #! line. Convert them to LF."
              : "%s needs the interpreter %s, which is missing. Install it, or correct the #! line."
                  .formatted(found.get(), interpreter.get()));
    }
    return found.get().getAbsolutePath();
  }

  private static List<File> candidates(String program, String path) {
    return program.contains("/")
        ? List.of(new File(program))
        : Arrays.stream(path.split(File.pathSeparator))
            .map(folder -> new File(folder.isEmpty() ? "." : folder, program))
            .toList();
  }

  private static boolean isProgram(File file) {
    return file.isFile() && file.canExecute();
  }

  private static String whyNot(String program, List<File> candidates) {
    Optional<File> file = candidates.stream().filter(File::exists).findFirst();
    if (file.isEmpty()) {
      return program.contains("/")
          ? "there is no file " + new File(program).getAbsolutePath() + ". Correct the path."
          : "there is no " + program + " on the host's PATH. Install it, or give its full path.";
    }
    return file.get().isDirectory()
        ? file.get() + " is a folder. Name the program itself."
        : file.get() + " is not executable. Run chmod +x on it.";
  }

  private static Optional<String> interpreter(File program) {
    try (InputStream start = new FileInputStream(program)) {
      Matcher line = SHEBANG.matcher(new String(start.readNBytes(LONGEST_SHEBANG), ISO_8859_1));
      return line.lookingAt() ? Optional.of(line.group(1)) : Optional.empty();
    } catch (IOException e) {
      // A binary may be executable and yet unreadable.
      return Optional.empty();
    }
  }
}
