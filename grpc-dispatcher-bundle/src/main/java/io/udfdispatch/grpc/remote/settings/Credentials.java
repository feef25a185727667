package io.udfdispatch.grpc.remote.settings;

import static io.udfdispatch.grpc.remote.settings.Property.CA_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.CERTIFICATE_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.KEY_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.TOKEN_FILE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.util.AdvancedTlsX509TrustManager.Verification;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Words;
import io.udfdispatch.transport.MutualTls;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The token, key and certificates in the files that a specification names. Errors name a file only
 * by its property, in case the secret itself was put there. For one thread at a time.
 */
public final class Credentials {
  private static final Logger LOG = LoggerFactory.getLogger(Credentials.class);
  private static final int LARGEST_FILE = 1 << 20;

  private final RemoteSettings settings;
  private final MutualTls tls =
      new MutualTls(Verification.CERTIFICATE_AND_HOST_NAME_VERIFICATION, Credentials::error);
  private Map<Property, String> inUse = Map.of();
  private String lastComplaint = "";

  /** Throws a {@link UdfException} if a file is missing or wrong. */
  public Credentials(RemoteSettings settings) {
    this.settings = settings;
    load();
  }

  /** For a channel, whose every new connection then has what was last read. For any thread. */
  public ChannelCredentials forChannel() {
    return settings.usesTls() ? tls.forChannel() : InsecureChannelCredentials.create();
  }

  public Optional<String> token() {
    return Optional.ofNullable(inUse.get(TOKEN_FILE)).map(String::strip);
  }

  /** Reads the files again. If they are wrong, as in the middle of a renewal, nothing changes. */
  public void renew() {
    try {
      load();
      lastComplaint = "";
    } catch (UdfException e) {
      if (!e.summary().equals(lastComplaint)) {
        lastComplaint = e.summary();
        LOG.warn("Keeping the earlier credentials for {}. {}", settings.where(), lastComplaint);
      }
    }
  }

  private void load() {
    Map<Property, String> files = new EnumMap<>(Property.class);
    for (Property file : List.of(CERTIFICATE_FILE, KEY_FILE, CA_FILE, TOKEN_FILE)) {
      settings.value(file).ifPresent(name -> files.put(file, read(file, name)));
    }
    if (files.equals(inUse)) {
      return;
    }
    String token = files.get(TOKEN_FILE);
    if (token != null && !token.strip().matches("[!-~]{1,4096}")) {
      throw TOKEN_FILE.invalid(
          "names a file that holds no token. Give it one word of at most 4,096 ASCII characters.");
    }
    if (settings.usesTls()) {
      tls.load(
          contents(CERTIFICATE_FILE, files), contents(KEY_FILE, files), contents(CA_FILE, files));
    }
    inUse = files;
  }

  private static String read(Property file, String name) {
    try {
      Path path = Path.of(name);
      // Opening a pipe could wait for ever.
      if (Files.isRegularFile(path) && Files.size(path) <= LARGEST_FILE) {
        return Files.readString(path, ISO_8859_1);
      }
    } catch (AccessDeniedException e) {
      throw file.invalid("names a file that this user may not read.");
    } catch (IOException | InvalidPathException e) {
      // Refused below, without the path that the exception would show.
    }
    throw file.invalid(
        "must be the path of a file that exists, of at most " + Words.bytes(LARGEST_FILE) + ".");
  }

  private static byte[] contents(Property file, Map<Property, String> files) {
    return requireNonNull(files.get(file)).getBytes(ISO_8859_1);
  }

  private static UdfException error(MutualTls.Fault fault, String detail) {
    String notCertificates = "must name a PEM file that holds certificates and nothing else.";
    return switch (fault) {
      case BAD_CERTIFICATE -> CERTIFICATE_FILE.invalid(notCertificates);
      case BAD_KEY ->
          KEY_FILE.invalid(
              "must name an unencrypted RSA or EC key in PKCS #8 (\"BEGIN PRIVATE KEY\"). \"openssl pkcs8 -topk8 -nocrypt\" converts others.");
      case KEY_OF_OTHER_CERTIFICATE ->
          KEY_FILE.invalid(
              "names a key that is not that of the first certificate in " + CERTIFICATE_FILE + ".");
      case BAD_AUTHORITIES -> CA_FILE.invalid(notCertificates);
      case UNTRUSTED_AUTHORITIES ->
          CA_FILE.invalid("names certificates that cannot be trusted: " + detail);
    };
  }
}
