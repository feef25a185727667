package io.udfdispatch.shuffle.service.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.sasl.SaslRpcHandler;
import org.apache.spark.network.sasl.SecretKeyHolder;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.network.util.TransportFrameDecoder;

/**
 * One open port with its threads. Spark's own server has no place for a {@link FrameValidator}, and
 * returns from its close before its threads have ended.
 */
public final class Server implements AutoCloseable {
  private static final int MOST_CONNECTIONS = 10_000;
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

  /**
   * What a server is opened with.
   *
   * @param secret what clients must know, if anything
   * @param stall how long a client may be silent within a message
   */
  public record Options(InetSocketAddress address, Optional<String> secret, Duration stall) {
    public Options on(int port) {
      return new Options(new InetSocketAddress(address.getAddress(), port), secret, stall);
    }

    /**
     * Java 17 caches the last record whose {@code equals} it has linked, and so pins its bundle.
     */
    public boolean isSameAs(Options other) {
      return address.equals(other.address)
          && secret.equals(other.secret)
          && stall.equals(other.stall);
    }

    /** Without the secret. */
    @Override
    public String toString() {
      return Addresses.show(address);
    }
  }

  /** Every application has the same secret. */
  private record Secret(String text) implements SecretKeyHolder {
    @Override
    public String getSaslUser(String applicationId) {
      return "sparkSaslUser";
    }

    @Override
    public String getSecretKey(String applicationId) {
      return text;
    }
  }

  private final Options options;
  private final RpcHandler handler;
  private final TransportContext transport;
  private final EventLoopGroup loops;
  private final InetSocketAddress address;
  private final AtomicInteger connections = new AtomicInteger();

  /** Returns once it listens. */
  public Server(Options options, TransportConf conf, RpcHandler handler, Threads threads)
      throws IOException {
    this.options = options;
    this.handler = handler;
    transport = new TransportContext(conf, handler, /* closeIdleConnections= */ true);
    ThreadFactory factory = task -> threads.create("io", task);
    loops = new MultiThreadIoEventLoopGroup(factory, NioIoHandler.newFactory());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.ALLOCATOR, new PooledByteBufAllocator(true))
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childHandler(new ConnectionInitializer())
            .bind(options.address());
    bound.awaitUninterruptibly(TIME_LIMIT.toMillis());
    if (!bound.isSuccess()) {
      close();
      Throwable cause = bound.cause();
      throw new IOException(cause == null ? "it took too long" : cause.getMessage(), cause);
    }
    int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    address = new InetSocketAddress(options.address().getAddress(), port);
  }

  public Options options() {
    return options;
  }

  /** With the port that it got. */
  public InetSocketAddress address() {
    return address;
  }

  /** Ends every connection, and returns once the port is free. */
  @Override
  public void close() {
    loops
        .shutdownGracefully(0, TIME_LIMIT.toMillis(), MILLISECONDS)
        .awaitUninterruptibly(TIME_LIMIT.toMillis());
    transport.close();
  }

  private final class ConnectionInitializer extends ChannelInitializer<SocketChannel> {
    @Override
    protected void initChannel(SocketChannel channel) {
      RpcHandler receiver = handler;
      BooleanSupplier authenticated = () -> true;
      if (options.secret().isPresent()) {
        Secret secret = new Secret(options.secret().get());
        SaslRpcHandler sasl = new SaslRpcHandler(transport.getConf(), channel, handler, secret);
        receiver = sasl;
        authenticated = sasl::isAuthenticated;
      }
      transport.initializePipeline(channel, receiver, /* isClient= */ false);
      FrameValidator validator = new FrameValidator(authenticated, options.stall());
      channel.pipeline().addBefore(TransportFrameDecoder.HANDLER_NAME, "validator", validator);

      channel.closeFuture().addListener(closed -> connections.decrementAndGet());
      if (connections.incrementAndGet() > MOST_CONNECTIONS) {
        validator.disconnect(
            channel.pipeline().context(validator),
            Frame.NO_REQUEST,
            "This shuffle service has " + MOST_CONNECTIONS + " connections, which is its limit.");
      } else if (options.secret().isEmpty()) {
        LocalUsers.whyRefused(channel.remoteAddress(), channel.localAddress())
            .ifPresent(
                reason ->
                    validator.disconnect(
                        channel.pipeline().context(validator), Frame.NO_REQUEST, reason));
      }
    }
  }
}
