package io.udfdispatch.grpc.remote.channel;

import static io.udfdispatch.grpc.remote.settings.Property.ADDRESSES;
import static io.udfdispatch.grpc.remote.settings.Property.KEEP_ALIVE_MILLIS;
import static io.udfdispatch.grpc.remote.settings.Property.TOKEN_FILE;

import com.google.common.net.InetAddresses;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.Status;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.grpc.call.Explainer;
import io.udfdispatch.grpc.remote.settings.Address;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import io.udfdispatch.protocol.ExecuteCodec;
import io.udfdispatch.support.Words;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Explains the failures of a call that are a remote worker's own, and says which worker it was. */
record RemoteFailures(RemoteSettings settings, boolean sendsToken) implements Explainer {
  @Override
  public Optional<UdfException> explain(Status status, String function, Attributes connection) {
    String place = name(connection.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    String worker = "The worker at " + place;
    String detail = Objects.toString(status.getDescription(), status.getCode().name());
    if (detail.contains("too_many_pings")) {
      return Optional.of(
          failure(
                  status,
                  "%s dropped %s because it permits no ping every %s. Permit that, or raise %s."
                      .formatted(
                          worker,
                          function,
                          Words.duration(settings.keepAlive()),
                          KEEP_ALIVE_MILLIS))
              .retryable(false)
              .build());
    }
    return switch (status.getCode()) {
      case UNAUTHENTICATED -> Optional.of(tokenRefused(worker, function));
      case PERMISSION_DENIED -> Optional.of(forbidden(worker, function));
      case UNIMPLEMENTED -> Optional.of(noWorker(place, function));
      case UNAVAILABLE -> Optional.of(lost(status, worker, function, detail));
      default -> Optional.empty();
    };
  }

  /** Leaves out the worker's own words, which could quote the token. */
  private UdfException tokenRefused(String worker, String function) {
    String form =
        sendsToken
            ? "%s refused this host's token for %s. %s must hold the worker's own."
            : "%s wants a token for %s. Set %s.";
    return UdfException.of(Kind.WORKER, String.format(form, worker, function, TOKEN_FILE));
  }

  /** Leaves out the worker's own message too. */
  private static UdfException forbidden(String worker, String function) {
    return UdfException.of(
        Kind.WORKER,
        "%s does not permit this host to run %s. Its own log, or its proxy's, may say why."
            .formatted(worker, function));
  }

  private static UdfException noWorker(String place, String function) {
    return UdfException.of(
        Kind.PROTOCOL,
        "The server at %s is no UDF worker: it lacks %s, so %s cannot run. Correct %s."
            .formatted(place, ExecuteCodec.METHOD, function, ADDRESSES));
  }

  private static UdfException lost(Status status, String worker, String function, String detail) {
    String summary =
        detail.startsWith("Keepalive failed")
            ? "%s fell silent while it ran %s, and answers no ping. It is frozen, or the network is down."
                .formatted(worker, function)
            : "%s went away while it ran %s (%s). Its own log may say why."
                .formatted(worker, function, detail);
    return failure(status, summary).build();
  }

  private static UdfException.Builder failure(Status status, String summary) {
    return UdfException.builder(Kind.TRANSPORT, summary).cause(status.getCause());
  }

  private String name(@Nullable SocketAddress socket) {
    if (socket == null) {
      return settings.where();
    }
    return socket instanceof InetSocketAddress tcp
        ? new Address.Host(InetAddresses.toAddrString(tcp.getAddress()), tcp.getPort()).toString()
        : "unix:" + socket;
  }
}
