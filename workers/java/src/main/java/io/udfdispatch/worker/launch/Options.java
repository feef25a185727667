package io.udfdispatch.worker.launch;

import io.udfdispatch.support.Addresses;
import io.udfdispatch.worker.grpc.SocketFiles;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The command line of a worker that an engine starts.
 *
 * @param connection as it was written
 * @param address where to listen, or empty for stdio
 */
record Options(String id, String connection, Optional<SocketAddress> address) {
  /** Throws {@link IllegalArgumentException} with a message for the user. */
  static Options parse(List<String> arguments) {
    Flags flags = new Flags(List.of("--id", "--connection"), arguments);
    String id = flags.required("--id");
    String connection = flags.required("--connection");
    return new Options(
        id,
        connection,
        connection.equals("stdio") ? Optional.empty() : Optional.of(address(connection)));
  }

  private static SocketAddress address(String connection) {
    if (connection.matches("[0-9]+")) {
      int port = connection.length() > 5 ? 0 : Integer.parseInt(connection);
      if (port < 1 || port > 65_535) {
        throw new IllegalArgumentException("port " + connection + " is not between 1 and 65535");
      }
      return new InetSocketAddress(Addresses.literal("127.0.0.1").orElseThrow(), port);
    }
    Path path = SocketFiles.checkedPath(connection);
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      throw new IllegalArgumentException(
          path + " exists already: remove it, or choose another path");
    }
    return UnixDomainSocketAddress.of(path);
  }
}
