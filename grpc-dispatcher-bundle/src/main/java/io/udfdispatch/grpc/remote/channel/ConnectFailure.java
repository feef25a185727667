package io.udfdispatch.grpc.remote.channel;

import static io.udfdispatch.grpc.remote.settings.Property.CA_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.CERTIFICATE_FILE;
import static io.udfdispatch.grpc.remote.settings.Property.SERVER_NAME;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.io.FileNotFoundException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * Why one address has no connection. It is not a record, because Java 17 caches the last record
 * type whose {@code equals} it has linked, which would keep this bundle's class loader alive.
 */
final class ConnectFailure {
  static final ConnectFailure SILENT = new ConnectFailure("it does not answer.", false);
  static final ConnectFailure NOBODY_LISTENS = new ConnectFailure("nothing is listening.", false);
  static final ConnectFailure UNKNOWN_NAME = new ConnectFailure("the name is unknown.", false);
  private static final ConnectFailure DROPPED =
      new ConnectFailure("it hung up after the TLS handshake.", false);
  private static final ConnectFailure ALWAYS_DROPPED =
      ourCertificate("or so it seems: it hangs up after each handshake");

  // The JDK, Netty and gRPC tell these apart in their messages alone.
  private static final Pattern NOBODY = Pattern.compile("Connection refused|No such file");
  private static final Pattern OTHER_NAME = Pattern.compile("^No (subject alternative|name match)");
  private static final Pattern REFUSED = Pattern.compile("fatal alert: .*(certificate|unknown_ca)");
  private static final Pattern NO_HTTP_2 = Pattern.compile("Failed ALPN|no_application_protocol");
  private static final Pattern HUNG_UP = Pattern.compile("(?i)closed|reset|broken pipe");
  private static final Pattern NEGOTIATING = Pattern.compile("negotiation|ClientTlsHandler");

  private final String words;
  private final boolean isPermanent;

  ConnectFailure(String words, boolean isPermanent) {
    this.words = words;
    this.isPermanent = isPermanent;
  }

  /** What follows the address in an error. */
  String words() {
    return words;
  }

  /** Whether somebody has to change something, so that waiting is of no use. */
  boolean isPermanent() {
    return isPermanent;
  }

  /** Reads the status of a connection that could not be made. */
  static ConnectFailure of(Status status, boolean tls) {
    List<Throwable> causes =
        status.getCause() == null ? List.of() : Throwables.getCausalChain(status.getCause());
    String detail = detail(status, causes);
    if (has(causes, ConnectTimeoutException.class)
        || has(causes, SslHandshakeTimeoutException.class)) {
      return SILENT;
    }
    if (has(causes, FileNotFoundException.class) || NOBODY.matcher(detail).find()) {
      return NOBODY_LISTENS;
    }
    if (has(causes, CertificateException.class)) {
      return new ConnectFailure(theirCertificate(causes, detail), true);
    }
    if (REFUSED.matcher(detail).find()) {
      return ourCertificate(detail);
    }
    if (has(causes, NotSslRecordException.class)) {
      return new ConnectFailure("it does not speak TLS. Give the worker its certificate.", true);
    }
    if (NO_HTTP_2.matcher(detail).find()) {
      return new ConnectFailure(
          "it does not speak gRPC: its TLS offers no HTTP/2 (ALPN h2).", true);
    }
    if (has(causes, Http2Exception.class)) {
      String hint = tls ? "" : " in plaintext. If it wants TLS, set " + CERTIFICATE_FILE;
      return new ConnectFailure("it does not speak gRPC" + hint + ".", true);
    }
    if (HUNG_UP.matcher(detail).find()) {
      return hungUp(status, tls);
    }
    boolean handshake = has(causes, SSLException.class) && !has(causes, SocketException.class);
    return new ConnectFailure(
        (handshake ? "the TLS handshake" : "connecting") + " failed (" + detail + ").", handshake);
  }

  /**
   * Interprets this failure in the light of the previous one. gRPC's C core refuses a certificate
   * by hanging up with no alert. A worker that is stopping may do that too, but not twice.
   */
  ConnectFailure after(ConnectFailure previous) {
    return equals(DROPPED) && (previous.equals(DROPPED) || previous.equals(ALWAYS_DROPPED))
        ? ALWAYS_DROPPED
        : this;
  }

  private static ConnectFailure hungUp(Status status, boolean tls) {
    if (!tls) {
      return new ConnectFailure("it hung up. It is stopping, or it wants TLS.", false);
    }
    return NEGOTIATING.matcher(Objects.toString(status.getDescription(), "")).find()
        ? new ConnectFailure("it hung up during the TLS handshake.", false)
        : DROPPED;
  }

  private static ConnectFailure ourCertificate(String evidence) {
    return new ConnectFailure(
        "it refused this host's certificate (%s). The one in %s must be in date, and from an authority that the worker trusts."
            .formatted(evidence, CERTIFICATE_FILE),
        true);
  }

  private static String theirCertificate(List<Throwable> causes, String detail) {
    if (has(causes, CertificateExpiredException.class)
        || has(causes, CertificateNotYetValidException.class)) {
      return "its certificate is out of date (%s). Renew it, or check the clocks."
          .formatted(detail);
    }
    return OTHER_NAME.matcher(detail).find()
        ? "its certificate is for another name (%s). Use that name, or set %s to it."
            .formatted(detail, SERVER_NAME)
        : "its certificate is not trusted (%s). %s must hold the authority that issued it."
            .formatted(detail, CA_FILE);
  }

  private static String detail(Status status, List<Throwable> causes) {
    if (causes.isEmpty()) {
      return Objects.toString(status.getDescription(), status.getCode().name());
    }
    Throwable root = causes.get(causes.size() - 1);
    return Objects.toString(root.getMessage(), root.getClass().getSimpleName());
  }

  private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
    return causes.stream().anyMatch(type::isInstance);
  }
}
