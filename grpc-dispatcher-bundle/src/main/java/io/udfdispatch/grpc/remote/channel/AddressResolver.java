package io.udfdispatch.grpc.remote.channel;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.grpc.Attributes;
import io.grpc.EquivalentAddressGroup;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.Status;
import io.grpc.StatusOr;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import io.udfdispatch.transport.SocketTransport;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Gives one channel its targets. gRPC's own resolver takes a single name, and may choose a proxy.
 * Runs on the channel's event loop, save for the look-ups.
 */
final class AddressResolver extends NameResolverProvider {
  private static final String SCHEME = "udf-remote";
  static final String TARGET = SCHEME + ":///workers";

  private final RemoteSettings settings;
  private final SocketTransport transport;
  private final Reachability reachability;
  private final Executor lookUps;

  AddressResolver(
      RemoteSettings settings,
      SocketTransport transport,
      Reachability reachability,
      Executor lookUps) {
    this.settings = settings;
    this.transport = transport;
    this.reachability = reachability;
    this.lookUps = lookUps;
  }

  @Override
  public NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
    return new Resolver(arguments);
  }

  @Override
  public Collection<Class<? extends SocketAddress>> getProducedSocketAddressTypes() {
    return List.of(transport.addressType(settings.usesUnixSockets()));
  }

  @Override
  public String getDefaultScheme() {
    return SCHEME;
  }

  @Override
  protected boolean isAvailable() {
    return true;
  }

  @Override
  protected int priority() {
    return 0;
  }

  private EquivalentAddressGroup group(Target target) {
    String authority = HostAndPort.fromHost(settings.serverName(target.address())).toString();
    return new EquivalentAddressGroup(
        transport.convert(target.socket()),
        Attributes.newBuilder()
            .set(EquivalentAddressGroup.ATTR_AUTHORITY_OVERRIDE, authority)
            .set(WatchedRoundRobin.WATCHER, reachability.watcherOf(target))
            .build());
  }

  private final class Resolver extends NameResolver {
    private final Args arguments;
    private @Nullable Listener2 listener;
    private boolean lookingUp;
    private boolean shutDown;

    Resolver(Args arguments) {
      this.arguments = arguments;
    }

    /** Each target overrides it. */
    @Override
    public String getServiceAuthority() {
      return "localhost";
    }

    @Override
    public void start(Listener2 started) {
      listener = started;
      refresh();
    }

    @Override
    public void refresh() {
      if (!lookingUp) {
        lookingUp = true;
        var unused =
            CompletableFuture.supplyAsync(
                    () -> Resolution.of(settings, InetAddress::getAllByName), lookUps)
                .thenAcceptAsync(this::announce, requireNonNull(arguments.getOffloadExecutor()));
      }
    }

    /**
     * Tells gRPC one task later, so that the calls which were admitted before have picked their
     * worker by then.
     */
    private void announce(Resolution found) {
      reachability.resolved(found);
      requireNonNull(arguments.getOffloadExecutor())
          .execute(() -> arguments.getSynchronizationContext().execute(() -> publish(found)));
    }

    private void publish(Resolution found) {
      lookingUp = false;
      if (shutDown) {
        return;
      }
      if (found.targets().isEmpty()) {
        // Connections that work are kept, so a name server's outage alone costs no session.
        requireNonNull(listener).onError(Status.UNAVAILABLE.withDescription("No usable address"));
        return;
      }
      List<EquivalentAddressGroup> groups =
          found.targets().stream().map(AddressResolver.this::group).toList();
      var unused =
          requireNonNull(listener)
              .onResult2(
                  ResolutionResult.newBuilder()
                      .setAddressesOrError(StatusOr.fromValue(groups))
                      .build());
    }

    @Override
    public void shutdown() {
      shutDown = true;
    }
  }
}
