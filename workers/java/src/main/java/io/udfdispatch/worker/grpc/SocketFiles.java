package io.udfdispatch.worker.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.ThreadLocalRandom;

/** The files of the Unix sockets that the worker listens on. */
public final class SocketFiles {
  private SocketFiles() {}

  /**
   * Checks that a socket can have this path.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Path checkedPath(String text) {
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

  /** A name that is no longer than the path's own, so that it fits wherever the path does. */
  static Path unusedSibling(Path path) throws IOException {
    int length = path.getFileName().toString().length();
    for (int attempt = 0; attempt < 1000; attempt++) {
      String name = Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), 36);
      Path sibling = path.resolveSibling(name.substring(Math.max(0, name.length() - length)));
      if (!sibling.equals(path) && !Files.exists(sibling, LinkOption.NOFOLLOW_LINKS)) {
        return sibling;
      }
    }
    throw new IOException("its folder has no other free name that short; choose a longer name");
  }

  /** Removes the socket that a killed worker left. Netty would replace anything at that path. */
  static void removeStale(UnixDomainSocketAddress socket) throws IOException {
    Path path = socket.getPath();
    if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    if (Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
        .isOther()) {
      try {
        SocketChannel.open(socket).close();
      } catch (ConnectException e) {
        Files.delete(path);
        return;
      }
    }
    throw new IOException("the path is in use");
  }
}
