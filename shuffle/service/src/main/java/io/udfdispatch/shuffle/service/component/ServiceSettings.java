package io.udfdispatch.shuffle.service.component;

import io.udfdispatch.settings.Settings;
import io.udfdispatch.shuffle.service.net.Server;
import io.udfdispatch.textfiles.SecretFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The configuration, checked one setting at a time. */
record ServiceSettings(
    InetSocketAddress address,
    Optional<Path> secretFile,
    List<Path> directories,
    Optional<Duration> idleTime,
    Duration stall,
    long answerBytes) {
  static final String PORT = "shufflePort";
  static final String ADDRESS = "shuffleAddress";
  static final String SECRET_FILE = "shuffleSecretFile";

  static ServiceSettings of(ServiceConfiguration given) {
    List<Path> directories =
        Stream.of(given.shuffleDirectories()).map(ServiceSettings::directory).toList();
    return new ServiceSettings(
        new InetSocketAddress(
            Settings.address(ADDRESS, given.shuffleAddress()), given.shufflePort()),
        secretFile(given.shuffleSecretFile()),
        directories.isEmpty()
            ? List.of(Path.of(System.getProperty("java.io.tmpdir")))
            : directories,
        Optional.of(Duration.ofMillis(given.shuffleIdleMillis())).filter(time -> !time.isZero()),
        Duration.ofMillis(given.shuffleStallMillis()),
        given.shuffleAnswerBytes());
  }

  private static Path directory(String text) {
    Path folder = Settings.path("shuffleDirectories", text);
    if (!folder.isAbsolute()) {
      throw Settings.refusal("shuffleDirectories", "hold absolute paths", '"' + text + '"');
    }
    return folder;
  }

  static Optional<Path> secretFile(String text) {
    return Settings.optionalPath(SECRET_FILE, text);
  }

  Server.Options options() throws IOException {
    return new Server.Options(address, secret(address.getAddress(), secretFile), stall);
  }

  /**
   * Reads the secret.
   *
   * @throws IOException if that fails, or if there is none and the address needs one
   */
  static Optional<String> secret(InetAddress address, Optional<Path> file) throws IOException {
    if (file.isPresent()) {
      return Optional.of(SecretFile.read(file.get()));
    }
    if (!address.isLoopbackAddress()) {
      throw new IOException(
          "%s is no loopback address, so it requires Spark's authentication. Set %s."
              .formatted(address.getHostAddress(), SECRET_FILE));
    }
    return Optional.empty();
  }
}
