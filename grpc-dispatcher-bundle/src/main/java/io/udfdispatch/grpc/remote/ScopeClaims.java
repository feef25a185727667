package io.udfdispatch.grpc.remote;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.grpc.call.BufferPool;
import io.udfdispatch.grpc.call.ScopeBuffers;
import io.udfdispatch.grpc.remote.Claims.Claim;
import io.udfdispatch.grpc.remote.settings.RemoteSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One dispatcher's scopes, and their claims on its workers. Used only on the admission queue's
 * thread.
 *
 * <p>A claim lasts while its scope has a session. Once a session has sent its function, the claim
 * also lasts until the scope is released. A session that sent no function must leave no claim
 * behind: the scope's release may have come before it, and no second release would follow.
 */
final class ScopeClaims {
  /** Whether a session may run: a permit, or an obstacle. */
  sealed interface Entry {}

  /** Why a session has to wait. */
  enum Obstacle implements Entry {
    OTHER_SCOPE,
    OTHER_SESSION
  }

  /** Lets a session run, until it {@linkplain #leave leaves}. */
  record Permit(WorkerScope scope, BufferPool buffers, Optional<Claim> turn) implements Entry {}

  private static final class ScopeState {
    final ScopeBuffers buffers = new ScopeBuffers();
    final Set<Permit> permits = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The permits that were given out since the scope's latest release. */
    final Set<Permit> unreleased = Collections.newSetFromMap(new IdentityHashMap<>());

    Claim claim;
    boolean awaitsRelease;

    ScopeState(Claim claim) {
      this.claim = claim;
    }
  }

  private final RemoteSettings settings;
  private final Claims claims;
  private final Map<WorkerScope, ScopeState> scopes = new HashMap<>();

  ScopeClaims(RemoteSettings settings, Claims claims) {
    this.settings = settings;
    this.claims = claims;
  }

  Entry enter(WorkerScope scope, Set<String> workers) {
    if (!claim(scope, workers)) {
      return Obstacle.OTHER_SCOPE;
    }
    ScopeState state = requireNonNull(scopes.get(scope));
    Optional<Claim> turn = Optional.empty();
    if (!settings.isConcurrent()) {
      turn = claims.forTurn(workers);
      if (turn.isEmpty()) {
        return Obstacle.OTHER_SESSION;
      }
    }
    Permit permit = new Permit(scope, state.buffers.pool(), turn);
    state.permits.add(permit);
    state.unreleased.add(permit);
    return permit;
  }

  /**
   * A host name may now resolve to other workers. The claim then also covers the earlier ones while
   * sessions may be running there.
   */
  private boolean claim(WorkerScope scope, Set<String> workers) {
    ScopeState state = scopes.get(scope);
    if (state != null && state.claim.workers().containsAll(workers)) {
      return true;
    }
    Set<String> wanted = new HashSet<>(workers);
    if (state != null && !state.permits.isEmpty()) {
      wanted.addAll(state.claim.workers());
    }
    Optional<Claim> claim = claims.forScope(Set.copyOf(wanted), scope, settings.isShared());
    if (claim.isEmpty()) {
      return false;
    }
    if (state == null) {
      scopes.put(scope, new ScopeState(claim.get()));
    } else {
      state.claim.giveUp();
      state.claim = claim.get();
    }
    return true;
  }

  void leave(Permit permit, boolean sentFunction) {
    permit.turn().ifPresent(Claim::giveUp);
    ScopeState state = requireNonNull(scopes.get(permit.scope()));
    state.permits.remove(permit);
    if (state.unreleased.remove(permit) && sentFunction) {
      state.awaitsRelease = true;
    }
    forgetIfGone(permit.scope());
  }

  void release(WorkerScope scope) {
    ScopeState state = scopes.get(scope);
    if (state != null) {
      state.awaitsRelease = false;
      state.unreleased.clear();
      forgetIfGone(scope);
    }
  }

  /** Gives up a scope's claim if nothing keeps it. A session that still waits will claim again. */
  void forgetIfGone(WorkerScope scope) {
    ScopeState state = scopes.get(scope);
    if (state != null && state.permits.isEmpty() && !state.awaitsRelease) {
      scopes.remove(scope);
      state.claim.giveUp();
    }
  }

  /** Gives up every claim. Nothing may follow. */
  void clear() {
    for (ScopeState state : scopes.values()) {
      state.permits.forEach(permit -> permit.turn().ifPresent(Claim::giveUp));
      state.claim.giveUp();
    }
    scopes.clear();
  }
}
