package io.udfdispatch.worker.grpc;

import io.grpc.ServerCredentials;
import io.grpc.util.AdvancedTlsX509TrustManager.Verification;
import io.udfdispatch.transport.MutualTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The PEM files of a worker that serves with mutual TLS. For one thread at a time. */
public final class TlsFiles {
  /** A caller has no host name to check. */
  private final MutualTls tls =
      new MutualTls(Verification.CERTIFICATE_ONLY_VERIFICATION, TlsFiles::error);

  private final Path certificate;
  private final Path key;
  private final Path clientCa;
  private String lastWarning = "";

  /**
   * Reads the files.
   *
   * @param clientCa the authorities whose certificates let a caller in
   * @throws IllegalArgumentException with a message for the user
   */
  public TlsFiles(Path certificate, Path key, Path clientCa) {
    this.certificate = certificate;
    this.key = key;
    this.clientCa = clientCa;
    load();
  }

  ServerCredentials credentials() {
    return tls.forServer();
  }

  /** Reads the files again. If they are wrong, as in mid-renewal, nothing changes. */
  public void renew(Consumer<String> warnings) {
    try {
      load();
      lastWarning = "";
    } catch (IllegalArgumentException e) {
      String warning = "keeping the earlier certificates: " + e.getMessage();
      if (!warning.equals(lastWarning)) {
        warnings.accept(warning);
      }
      lastWarning = warning;
    }
  }

  private void load() {
    tls.load(read(certificate), read(key), read(clientCa));
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      // It is then refused like an empty file, with a message that covers both cases.
      return new byte[0];
    }
  }

  private static IllegalArgumentException error(MutualTls.Fault fault, String detail) {
    return new IllegalArgumentException(
        switch (fault) {
          case BAD_CERTIFICATE -> "--certificate must name a readable PEM file of certificates";
          case BAD_KEY ->
              "--key must name a readable, unencrypted RSA or EC key in PKCS #8 (BEGIN PRIVATE KEY)";
          case KEY_OF_OTHER_CERTIFICATE -> "--key is not the key of --certificate";
          case BAD_AUTHORITIES -> "--client-ca must name a readable PEM file of certificates";
          case UNTRUSTED_AUTHORITIES -> "--client-ca cannot be trusted: " + detail;
        });
  }
}
