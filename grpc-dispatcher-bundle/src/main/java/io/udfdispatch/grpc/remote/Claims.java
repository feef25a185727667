package io.udfdispatch.grpc.remote;

import io.udfdispatch.api.WorkerScope;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;

/**
 * Who is using which remote workers. Each claim is an OSGi service, because the registry is shared
 * by all specifications, and by all versions of this bundle during a swap. So the names of the
 * properties and types below must not change, and the values are of the JDK's types.
 *
 * <p>Each kind of claim has a type of its own, because a registry finds a type at once but tries a
 * filter on every service. So a scope that shares workers never scans the claims of thousands of
 * others that share.
 */
final class Claims {
  private static final String WORKERS = "udfdispatch.remote.workers";
  private static final String SCOPE = "udfdispatch.remote.scope";

  /** The service of a scope that has its workers to itself. */
  static final class Exclusive {}

  /** The service of a scope that is willing to share. */
  static final class Shared {}

  /** The service of a session whose turn it is. */
  static final class Turn {}

  /** A claim that stands until it is given up. */
  record Claim(Set<String> workers, ServiceRegistration<?> registration) {
    void giveUp() {
      registration.unregister();
    }
  }

  private final BundleContext context;

  Claims(BundleContext context) {
    this.context = context;
  }

  /** Empty while another scope has one of the workers, unless both are willing to share. */
  Optional<Claim> forScope(Set<String> workers, WorkerScope scope, boolean shared) {
    return tryClaim(
        workers,
        shared ? new Shared() : new Exclusive(),
        Map.of(SCOPE, scope.name()),
        shared ? List.of(Exclusive.class) : List.of(Exclusive.class, Shared.class),
        other -> !scope.name().equals(other.getProperty(SCOPE)));
  }

  /** Empty while another session has its turn on one of the workers. */
  Optional<Claim> forTurn(Set<String> workers) {
    return tryClaim(workers, new Turn(), Map.of(), List.of(Turn.class), other -> true);
  }

  /**
   * Checks again after registering, so that of two conflicting claims that race, at least one sees
   * the other.
   */
  private Optional<Claim> tryClaim(
      Set<String> workers,
      Object service,
      Map<String, Object> extraProperties,
      List<Class<?>> conflictingKinds,
      Predicate<ServiceReference<?>> conflicts) {
    if (hasConflict(workers, conflictingKinds, conflicts)) {
      return Optional.empty();
    }
    Map<String, Object> properties = new HashMap<>(extraProperties);
    properties.put(WORKERS, workers);
    ServiceRegistration<?> registration =
        context.registerService(
            service.getClass().getName(), service, FrameworkUtil.asDictionary(properties));
    ServiceReference<?> own = registration.getReference();
    if (hasConflict(workers, conflictingKinds, conflicts.and(other -> !other.equals(own)))) {
      registration.unregister();
      return Optional.empty();
    }
    return Optional.of(new Claim(workers, registration));
  }

  private boolean hasConflict(
      Set<String> workers, List<Class<?>> kinds, Predicate<ServiceReference<?>> conflicts) {
    return kinds.stream()
        .flatMap(this::existing)
        .filter(conflicts)
        .anyMatch(
            other ->
                other.getProperty(WORKERS) instanceof Collection<?> theirs
                    && !Collections.disjoint(theirs, workers));
  }

  /** By name, since another version of this bundle has classes of its own. */
  private Stream<ServiceReference<?>> existing(Class<?> kind) {
    try {
      ServiceReference<?>[] claims = context.getAllServiceReferences(kind.getName(), null);
      return claims == null ? Stream.empty() : Stream.of(claims);
    } catch (InvalidSyntaxException e) {
      throw new AssertionError("There is no filter.", e);
    }
  }
}
