package io.udfdispatch.worker.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Where the worker listens. */
public sealed interface Endpoint {
  /** A TCP port on the loopback addresses. */
  record Port(int number) implements Endpoint {}

  /** A Unix socket that does not exist yet. */
  record Socket(Path path) implements Endpoint {}

  /**
   * Reads the value of {@code --connection}.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  static Endpoint parse(String connection) {
    if (connection.matches("[0-9]+")) {
      int port = connection.length() > 5 ? 0 : Integer.parseInt(connection);
      if (port < 1 || port > 65_535) {
        throw new IllegalArgumentException("port " + connection + " is not between 1 and 65535");
      }
      return new Port(port);
    }
    Path path = socketPath(connection);
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      throw new IllegalArgumentException(
          path + " exists already: remove it, or choose another path");
    }
    return new Socket(path);
  }

  /**
   * Checks that a socket can have this path.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  static Path socketPath(String text) {
    int limit = System.getProperty("os.name").equals("Linux") ? 107 : 103;
    int bytes = text.getBytes(UTF_8).length;
    if (bytes > limit) {
      throw new IllegalArgumentException(
          "the socket path has %s bytes, and the limit is %s: choose a shorter one"
              .formatted(bytes, limit));
    }
    Path path = Path.of(text);
    if (path.getParent() != null && !Files.isDirectory(path.getParent())) {
      throw new IllegalArgumentException("the folder of " + path + " does not exist: create it");
    }
    return path;
  }
}
