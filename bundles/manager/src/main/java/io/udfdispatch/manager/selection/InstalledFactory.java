package io.udfdispatch.manager.selection;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One registration of a factory service. Equal only to itself, whatever its properties become.
 * Changed only under the manager's lock.
 */
public final class InstalledFactory {
  /** A registration only moves down this list. */
  public enum State {
    INSTALLED,
    /** Its service is being unregistered, which waits for its sessions. */
    DRAINING,
    /**
     * It only keeps its name's place in selections, and no longer refers to its bundle's classes.
     */
    GONE
  }

  private volatile @Nullable DispatcherFactory service;
  private volatile FactoryDescription description;
  private State state = State.INSTALLED;
  private boolean succeeded;
  private boolean outgoing;
  private @Nullable String fault;

  public InstalledFactory(FactoryDescription description, DispatcherFactory service) {
    this.description = description;
    this.service = service;
  }

  public FactoryDescription description() {
    return description;
  }

  /** Also clears the fault, which the new properties may have fixed. */
  public void describeAs(FactoryDescription changed) {
    description = changed;
    clearFault();
  }

  /** It no longer counts as broken. */
  public void clearFault() {
    fault = null;
  }

  /** Whether a swap is replacing it, so that any other version is preferred, even a lower one. */
  public boolean isOutgoing() {
    return outgoing;
  }

  public void setOutgoing(boolean outgoing) {
    this.outgoing = outgoing;
  }

  public State state() {
    return state;
  }

  public void moveTo(State next) {
    state = next;
    if (next == State.GONE) {
      service = null;
    }
  }

  /** Whether a session has ever ended well on it. */
  public boolean hasSucceeded() {
    return succeeded;
  }

  /** Why it counts as broken: its own code failed before any session succeeded on it. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** Records how a session ended. Returns whether that has made it count as broken. */
  public boolean recordOutcome(Optional<UdfException> failure) {
    if (failure.isEmpty()) {
      succeeded = true;
      fault = null;
    } else if (!succeeded && fault == null && failure.get().kind() == Kind.DISPATCHER) {
      fault = failure.get().summary();
      return true;
    }
    return false;
  }

  /** Runs foreign code, which may be slow or throw. */
  public WorkerDispatcher create(WorkerSpecification specification) {
    DispatcherFactory source = service;
    if (source == null) {
      throw UdfException.of(Kind.UNAVAILABLE, "The dispatcher " + description + " was removed.");
    }
    return requireNonNull(source.create(specification), "create returned null");
  }
}
