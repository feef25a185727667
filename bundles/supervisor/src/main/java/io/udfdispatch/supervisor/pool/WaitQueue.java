package io.udfdispatch.supervisor.pool;

import io.udfdispatch.api.WorkerScope;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The claims that wait for room. Scopes take turns, so one that opens a thousand sessions delays
 * another by one. Guarded by the scheduler's lock.
 */
final class WaitQueue {
  /** The scope whose turn is next comes first. */
  private final Map<WorkerScope, Set<Claim>> scopes = new LinkedHashMap<>();

  private int size;

  int size() {
    return size;
  }

  void add(Claim claim) {
    scopes.computeIfAbsent(claim.scope, scope -> new LinkedHashSet<>()).add(claim);
    size++;
  }

  boolean contains(Claim claim) {
    return scopes.getOrDefault(claim.scope, Set.of()).contains(claim);
  }

  void remove(Claim claim) {
    Set<Claim> claims = scopes.get(claim.scope);
    if (claims == null || !claims.remove(claim)) {
      return;
    }
    if (claims.isEmpty()) {
      scopes.remove(claim.scope);
    }
    claim.timeout.cancel();
    claim.holdBack.cancel();
    size--;
  }

  /** Removes a claim that has had its turn, which sends its scope to the back. */
  void served(Claim claim) {
    remove(claim);
    Set<Claim> rest = scopes.remove(claim.scope);
    if (rest != null) {
      scopes.put(claim.scope, rest);
    }
  }

  /** Each scope's first claim, then each scope's second, and so on. */
  List<Claim> inTurn() {
    List<Claim> order = new ArrayList<>(size);
    List<Iterator<Claim>> rest = new ArrayList<>();
    scopes.values().forEach(claims -> rest.add(claims.iterator()));
    while (!rest.isEmpty()) {
      rest.forEach(claims -> order.add(claims.next()));
      rest.removeIf(claims -> !claims.hasNext());
    }
    return order;
  }
}
