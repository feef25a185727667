package io.udfdispatch.worker.grpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.util.AdvancedTlsX509KeyManager;
import io.grpc.util.AdvancedTlsX509TrustManager;
import io.netty.channel.EventLoopGroup;
import io.netty.util.NetUtil;
import io.udfdispatch.transport.SocketTransport;
import io.udfdispatch.worker.protocol.Worker;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Serves a worker that an operator has started, to any number of hosts. Owns the event loops. */
public final class StandingServer {
  private static final int MOST_LOOPS = 8;

  private final AdvancedTlsX509KeyManager identity = new AdvancedTlsX509KeyManager();
  private final AdvancedTlsX509TrustManager trust = newTrustManager();
  private final SocketAddress address;
  private final Optional<TlsFiles> tls;
  private final Consumer<String> warnings;
  private final EventLoopGroup loops;
  private final Server server;
  private String lastWarning = "";

  /**
   * Starts listening. If that fails, the process is expected to end.
   *
   * @param address a TCP address, or a {@link UnixDomainSocketAddress}
   * @param token what callers must present, or empty if their certificate will do
   * @throws IllegalArgumentException if the TLS files are wrong
   */
  public StandingServer(
      Worker worker,
      SocketAddress address,
      Optional<TlsFiles> tls,
      String token,
      Consumer<String> warnings)
      throws IOException {
    this.address = address;
    this.tls = tls;
    this.warnings = warnings;
    tls.ifPresent(files -> files.loadInto(identity, trust));
    SocketTransport transport = SocketTransport.best(warnings);
    loops =
        WorkerService.newLoops(
            Math.min(MOST_LOOPS, Runtime.getRuntime().availableProcessors()), transport);
    if (address instanceof UnixDomainSocketAddress socket) {
      removeStaleSocket(socket);
    }
    NettyServerBuilder builder = transport.serverOn(address, credentials());
    // The sessions of a host that has vanished would otherwise stay for hours.
    builder.keepAliveTime(1, MINUTES).keepAliveTimeout(30, SECONDS);
    server = WorkerService.start(builder, loops, worker, token, ManageCall.Shutdown.REFUSED);
  }

  /** Where it listens, as a specification writes it. */
  public String address() {
    return address instanceof InetSocketAddress tcp
        ? NetUtil.toSocketAddressString(NetUtil.toAddressString(tcp.getAddress()), server.getPort())
        : "unix:" + address;
  }

  /** Reads the TLS files again. If they are wrong, as in mid-renewal, nothing changes. */
  public void renew() {
    try {
      tls.ifPresent(files -> files.loadInto(identity, trust));
      lastWarning = "";
    } catch (IllegalArgumentException e) {
      String warning = "keeping the earlier certificates: " + e.getMessage();
      if (!warning.equals(lastWarning)) {
        warnings.accept(warning);
      }
      lastWarning = warning;
    }
  }

  /**
   * Sends new sessions elsewhere at once, and waits for the open ones. Those that outlast the grace
   * lose their connection, which tells their hosts that a retry can help.
   */
  public void stop(Duration grace) throws InterruptedException {
    server.shutdown().awaitTermination(grace.toMillis(), MILLISECONDS);
    loops.shutdownGracefully(0, 0, MILLISECONDS).awaitUninterruptibly(500);
  }

  private ServerCredentials credentials() {
    return tls.isEmpty()
        ? InsecureServerCredentials.create()
        : TlsServerCredentials.newBuilder()
            .keyManager(identity)
            .trustManager(trust)
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
            .build();
  }

  /** Removes the socket that a killed worker left. Netty would replace anything at that path. */
  private static void removeStaleSocket(UnixDomainSocketAddress socket) throws IOException {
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

  private static AdvancedTlsX509TrustManager newTrustManager() {
    try {
      // A caller has no host name to check.
      return AdvancedTlsX509TrustManager.newBuilder()
          .setVerification(AdvancedTlsX509TrustManager.Verification.CERTIFICATE_ONLY_VERIFICATION)
          .build();
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }
}
