package io.udfdispatch.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A TCP socket that some process has open, as Linux lists it in {@code /proc/net}. */
public record ProcSocket(long user, long inode) {
  private static final Path IPV4 = Path.of("/proc/net/tcp");
  private static final Path IPV6 = Path.of("/proc/net/tcp6");
  private static final Pattern EFFECTIVE_USER = Pattern.compile("\\nUid:\\s*\\d+\\s+(\\d+)");

  /** A table is read in pieces, so a row can be missed while other sockets come and go. */
  private static final int READINGS = 3;

  private static final int OWN_ADDRESS = 1;
  private static final int PEER_ADDRESS = 2;
  private static final int USER = 7;
  private static final int INODE = 9;

  /** Whether this system lists its sockets. */
  public static boolean areListed() {
    return Files.exists(IPV4);
  }

  /** The user to whom a process's new sockets belong. */
  public static long userOf(long pid) throws IOException {
    Path status = Path.of("/proc/" + pid + "/status");
    Matcher user = EFFECTIVE_USER.matcher(Files.readString(status, ISO_8859_1));
    if (!user.find()) {
      throw new IOException(status + " names no user");
    }
    return Long.parseLong(user.group(1));
  }

  /** The socket with these two addresses. Empty if it is closed, or has not been accepted yet. */
  public static Optional<ProcSocket> find(InetSocketAddress own, InetSocketAddress peer)
      throws IOException {
    // An IPv6 socket can carry an IPv4 connection too, as Java's do.
    List<Path> tables = Stream.of(IPV4, IPV6).filter(Files::exists).toList();
    if (tables.isEmpty()) {
      throw new IOException("there is no " + IPV4);
    }
    for (int reading = 0; reading < READINGS; reading++) {
      for (Path table : tables) {
        Optional<ProcSocket> found = find(table, own, peer);
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<ProcSocket> find(
      Path table, InetSocketAddress own, InetSocketAddress peer) throws IOException {
    try (BufferedReader rows = Files.newBufferedReader(table, ISO_8859_1)) {
      // The first row has the columns' names.
      rows.readLine();
      for (String row = rows.readLine(); row != null; row = rows.readLine()) {
        String[] columns = row.strip().split(" +", -1);
        // A socket that has been closed, or not accepted yet, has no inode.
        if (address(columns[OWN_ADDRESS]).equals(own)
            && address(columns[PEER_ADDRESS]).equals(peer)
            && !columns[INODE].equals("0")) {
          return Optional.of(
              new ProcSocket(Long.parseLong(columns[USER]), Long.parseLong(columns[INODE])));
        }
      }
      return Optional.empty();
    }
  }

  /** Reads {@code ADDRESS:PORT} in hex. The address is 32-bit words in the machine's byte order. */
  private static InetSocketAddress address(String text) throws IOException {
    int colon = text.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int word = 0; word < colon; word += 8) {
      bytes.putInt(HexFormat.fromHexDigits(text, word, word + 8));
    }
    int port = HexFormat.fromHexDigits(text, colon + 1, text.length());
    return new InetSocketAddress(InetAddress.getByAddress(bytes.array()), port);
  }

  /**
   * Whether the process has a descriptor for it.
   *
   * @throws java.nio.file.AccessDeniedException if the process's descriptors are hidden from us
   */
  public boolean isOpenIn(long pid) throws IOException {
    try (DirectoryStream<Path> descriptors =
        Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"), this::isOpenAs)) {
      return descriptors.iterator().hasNext();
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private boolean isOpenAs(Path descriptor) throws IOException {
    try {
      return Files.readSymbolicLink(descriptor).toString().equals("socket:[" + inode + "]");
    } catch (NoSuchFileException closedMeanwhile) {
      return false;
    }
  }
}
