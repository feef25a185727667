package io.udfdispatch.support.activity;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.WorkerSpecification;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All listeners as one, which never throws. Hold no lock while calling it. */
public final class ActivityListeners implements ActivityListener {
  private static final Logger LOG = LoggerFactory.getLogger(ActivityListeners.class);

  private final List<ActivityListener> listeners;

  /** The list may change at any time, so it must be thread-safe. */
  public ActivityListeners(List<ActivityListener> listeners) {
    this.listeners = listeners;
  }

  @Override
  public void sessionEnded(SessionEnd session) {
    notifyEach(listener -> listener.sessionEnded(session));
  }

  @Override
  public void callEnded(CallEnd call) {
    notifyEach(listener -> listener.callEnded(call));
  }

  @Override
  public void workerStarted(WorkerSpecification specification, Duration startTime) {
    notifyEach(listener -> listener.workerStarted(specification, startTime));
  }

  @Override
  public void workerEnded(WorkerEnd worker) {
    notifyEach(listener -> listener.workerEnded(worker));
  }

  private void notifyEach(Consumer<ActivityListener> event) {
    for (ActivityListener listener : listeners) {
      try {
        event.accept(listener);
      } catch (RuntimeException | Error e) {
        LOG.warn("The activity listener {} threw.", listener.getClass().getName(), e);
      }
    }
  }
}
