package io.udfdispatch.grpc.remote.channel;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.grpc.ConnectivityState;
import io.grpc.ConnectivityStateInfo;
import io.grpc.LoadBalancer.SubchannelStateListener;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import java.net.SocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether each worker can be reached, and if not, why. The event loop writes it, and any thread may
 * read.
 */
public final class Reachability {
  private final RemoteSettings settings;
  private final Runnable onChange;
  private final Map<SocketAddress, Attempts> attempts = new HashMap<>();
  private @Nullable Resolution resolution;
  private Set<String> workers = Set.of();
  private boolean connected;
  private long attemptsBegun;

  /** {@code onChange} runs on the event loop. */
  Reachability(RemoteSettings settings, Runnable onChange) {
    this.settings = settings;
    this.onChange = onChange;
  }

  /** Whether a call may be made, and would find a connection. */
  public synchronized boolean isConnected() {
    return connected && resolution != null && resolution.refusal().isEmpty();
  }

  /** The workers that a call may land on, each named in the same way by every dispatcher. */
  public synchronized Set<String> workers() {
    return workers;
  }

  /** Whether a call would find a connection, and to none but these workers. */
  synchronized boolean leadsOnlyTo(Set<String> claimed) {
    return isConnected() && claimed.containsAll(workers);
  }

  /** This moment, for {@link #explain}. */
  public synchronized long mark() {
    return attemptsBegun;
  }

  /**
   * Says why a function has no connection. The error is retryable unless every worker has a
   * permanent failure, from an attempt that began after the mark. The cause of an older failure may
   * have been fixed.
   */
  public synchronized UdfException explain(String function, long mark) {
    String start = "No worker can be reached for " + function + ". ";
    if (resolution == null) {
      return UdfException.of(
          Kind.TRANSPORT, start + "The look-up of " + settings.where() + " has not ended.");
    }
    if (resolution.refusal().isPresent()) {
      return resolution.refusal().get().toBuilder().build();
    }
    Map<String, ConnectFailure> failures = new LinkedHashMap<>();
    // The two loopback addresses of a name share a label. One may well have no listener.
    for (Target target : resolution.targets()) {
      failures.merge(
          target.label(), attemptsAt(target).failureSince(mark), Reachability::moreHelpful);
    }
    resolution
        .unknown()
        .forEach(name -> failures.put(name.toString(), ConnectFailure.UNKNOWN_NAME));
    String each =
        failures.entrySet().stream()
            .map(entry -> "At " + entry.getKey() + ", " + entry.getValue().words())
            .collect(joining(" "));
    return UdfException.builder(Kind.TRANSPORT, start + each)
        .retryable(!failures.values().stream().allMatch(ConnectFailure::isPermanent))
        .build();
  }

  private static ConnectFailure moreHelpful(ConnectFailure first, ConnectFailure second) {
    return first.equals(ConnectFailure.NOBODY_LISTENS) || second.isPermanent() ? second : first;
  }

  void resolved(Resolution found) {
    synchronized (this) {
      resolution = found;
      // With no targets, the channel keeps those that it has.
      if (!found.targets().isEmpty()) {
        attempts.keySet().retainAll(found.targets().stream().map(Target::socket).toList());
        workers = found.targets().stream().map(Target::worker).collect(toUnmodifiableSet());
      }
    }
    onChange.run();
  }

  void channelIs(ConnectivityState state) {
    synchronized (this) {
      connected = state == ConnectivityState.READY;
    }
    onChange.run();
  }

  synchronized SubchannelStateListener watcherOf(Target target) {
    return attemptsAt(target);
  }

  /** gRPC has one connection for a socket, however many addresses lead there. */
  private Attempts attemptsAt(Target target) {
    return attempts.computeIfAbsent(target.socket(), socket -> new Attempts());
  }

  /** The attempts to connect to one socket. */
  private final class Attempts implements SubchannelStateListener {
    private ConnectFailure failure = ConnectFailure.SILENT;
    private long latest;
    private long latestFailed;

    @Override
    public void onSubchannelState(ConnectivityStateInfo change) {
      synchronized (Reachability.this) {
        switch (change.getState()) {
          case CONNECTING -> latest = ++attemptsBegun;
          case TRANSIENT_FAILURE -> {
            failure = ConnectFailure.of(change.getStatus(), settings.usesTls()).after(failure);
            latestFailed = latest;
          }
          default -> failure = ConnectFailure.SILENT;
        }
      }
      onChange.run();
    }

    ConnectFailure failureSince(long mark) {
      return latestFailed > mark ? failure : new ConnectFailure(failure.words(), false);
    }
  }
}
