package io.udfdispatch.grpc.remote;

import static io.udfdispatch.grpc.remote.settings.Property.SHARED;
import static io.udfdispatch.grpc.remote.settings.Property.WAIT_MILLIS;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.grpc.remote.ScopeClaims.Entry;
import io.udfdispatch.grpc.remote.ScopeClaims.Obstacle;
import io.udfdispatch.grpc.remote.ScopeClaims.Permit;
import io.udfdispatch.grpc.remote.channel.Reachability;
import io.udfdispatch.grpc.remote.channel.RemoteChannel;
import io.udfdispatch.grpc.remote.settings.Credentials;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import io.udfdispatch.support.Timer;
import io.udfdispatch.support.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sessions wait here, in order, for a connection and for the right to use it. Every method runs on
 * the timer's thread.
 */
final class AdmissionQueue {
  private static final int MOST_WAITING = 1024;

  /**
   * How often waiting sessions are checked, since another dispatcher gives up its claims without
   * telling this one.
   */
  private static final Duration REVIEW = Duration.ofMillis(50);

  /**
   * The least time between attempts at an address that is down, if no other is up and if one is.
   */
  private static final Duration RETRY_ALL_DOWN = Duration.ofMillis(250);

  private static final Duration RETRY_SOME_DOWN = Duration.ofSeconds(5);

  /**
   * How long to wait for another scope. Its release returns at once, but its sessions may take 2 s
   * to answer their cancels.
   */
  private static final Duration RELEASE_TIME = Duration.ofSeconds(3);

  private record Arrival(Duration time, long mark) {}

  private final RemoteSettings settings;
  private final Credentials credentials;
  private final RemoteChannel channel;
  private final Reachability reachability;
  private final ScopeClaims scopes;
  private final Timer timer;
  private final Map<RemoteStream, Arrival> waiting = new LinkedHashMap<>();
  private final Map<RemoteStream, Permit> running = new HashMap<>();
  private Timer.Timeout nextReview = Timer.Timeout.NONE;
  private Duration lastRetry = RETRY_SOME_DOWN.negated();

  AdmissionQueue(
      RemoteSettings settings,
      Credentials credentials,
      RemoteChannel channel,
      ScopeClaims scopes,
      Timer timer) {
    this.settings = settings;
    this.credentials = credentials;
    this.channel = channel;
    this.scopes = scopes;
    this.timer = timer;
    reachability = channel.reachability();
  }

  void arrive(RemoteStream stream) {
    if (waiting.size() >= MOST_WAITING) {
      String summary =
          "%s wait for the workers at %s already, so %s cannot. Run fewer at once."
              .formatted(
                  Words.count(MOST_WAITING, "session"),
                  settings.where(),
                  stream.options().function());
      refuse(stream, UdfException.builder(Kind.LIMIT, summary).retryable(true).build());
      return;
    }
    credentials.renew();
    waiting.put(stream, new Arrival(timer.now(), reachability.mark()));
    review();
  }

  /** For a stream that has been closed, whether it was waiting or running. */
  void leave(RemoteStream stream) {
    waiting.remove(stream);
    Permit permit = running.remove(stream);
    if (permit == null) {
      scopes.forgetIfGone(stream.options().scope());
    } else {
      scopes.leave(permit, stream.hasSentFunction());
      review();
    }
  }

  void release(WorkerScope scope) {
    scopes.release(scope);
    review();
  }

  /** Starts the sessions that may run, and fails those for which waiting longer will not help. */
  void review() {
    nextReview.cancel();
    if (waiting.isEmpty()) {
      return;
    }
    Duration pause = reachability.isConnected() ? RETRY_SOME_DOWN : RETRY_ALL_DOWN;
    if (hasPassed(pause, lastRetry)) {
      lastRetry = timer.now();
      channel.tryAll();
    }
    for (RemoteStream stream : List.copyOf(waiting.keySet())) {
      try {
        consider(stream, requireNonNull(waiting.get(stream)));
      } catch (RuntimeException e) {
        String summary = "grpc-remote failed to admit " + stream.options().function() + ": " + e;
        refuse(stream, UdfException.builder(Kind.DISPATCHER, summary).cause(e).build());
      }
    }
    if (!waiting.isEmpty()) {
      nextReview = timer.schedule(REVIEW, this::review);
    }
  }

  private void consider(RemoteStream stream, Arrival arrival) {
    String function = stream.options().function();
    boolean overdue = hasPassed(settings.patience(), arrival.time());
    if (!reachability.isConnected()) {
      UdfException failure = reachability.explain(function, arrival.mark());
      if (!failure.isRetryable()) {
        refuse(stream, failure);
      } else if (overdue) {
        refuse(stream, failure.toBuilder().summary(failure.summary() + waited()).build());
      }
      return;
    }
    Set<String> workers = reachability.workers();
    Entry entry = scopes.enter(stream.options().scope(), workers);
    if (entry instanceof Permit permit) {
      admit(stream, arrival, permit, workers);
    } else if (entry == Obstacle.OTHER_SCOPE) {
      if (overdue || hasPassed(RELEASE_TIME, arrival.time())) {
        refuse(stream, heldByOtherScope(function, stream.options().scope()));
      }
    } else if (overdue) {
      refuse(stream, busy(function));
    }
  }

  private void admit(RemoteStream stream, Arrival arrival, Permit permit, Set<String> claimed) {
    waiting.remove(stream);
    running.put(stream, permit);
    channel.use(
        claimed,
        credentials.token(),
        permit.buffers(),
        stream::begin,
        () -> timer.schedule(Duration.ZERO, () -> waitAgain(stream, arrival)));
  }

  /**
   * For a session that was admitted just as the last connection was lost, or a name resolved to
   * other workers.
   */
  private void waitAgain(RemoteStream stream, Arrival arrival) {
    Permit permit = running.remove(stream);
    if (permit != null) {
      scopes.leave(permit, false);
      waiting.put(stream, arrival);
      review();
    }
  }

  private void refuse(RemoteStream stream, UdfException failure) {
    waiting.remove(stream);
    stream.listener().onFailure(failure);
  }

  /** Does not name the other scope, which may be another tenant. */
  private UdfException heldByOtherScope(String function, WorkerScope scope) {
    String summary =
        "%s cannot run in the scope %s, because another scope is using a worker at %s. Release that scope first, or set %s=true in both specifications if they may share."
            .formatted(function, scope, settings.where(), SHARED);
    return UdfException.builder(Kind.LIMIT, summary).retryable(true).build();
  }

  private UdfException busy(String function) {
    return UdfException.of(
        Kind.TIMEOUT,
        "%s did not get its turn at %s. Sessions run one at a time, unless the specification sets supportsConcurrentUdfs."
                .formatted(function, settings.where())
            + waited());
  }

  private String waited() {
    return " The session waited %s (%s)."
        .formatted(Words.duration(settings.patience()), WAIT_MILLIS);
  }

  private boolean hasPassed(Duration span, Duration since) {
    return timer.now().minus(since).compareTo(span) >= 0;
  }
}
