package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.WorkerEvent;
import java.nio.ByteBuffer;

/** Feeds what a stream reports into its session's state machine. */
final class SessionListener implements StreamListener {
  private final SessionMonitor monitor;
  private final SessionMachine machine;

  SessionListener(SessionMonitor monitor, SessionMachine machine) {
    this.monitor = monitor;
    this.machine = machine;
  }

  @Override
  public void onReady() {
    monitor.update(machine::start);
  }

  @Override
  public void onEvent(WorkerEvent event) {
    if (event instanceof WorkerEvent.Data data) {
      ByteBuffer bytes = data.batch().bytes().slice().asReadOnlyBuffer();
      monitor.update(() -> machine.onData(data.batch(), bytes));
    } else {
      monitor.update(() -> machine.onControl(event));
    }
  }

  @Override
  public void onSent(int bytes) {
    monitor.update(() -> machine.onSent(bytes));
  }

  @Override
  public void onWorkerGone() {
    monitor.update(machine::onWorkerGone);
  }

  @Override
  public void onEnd() {
    monitor.update(machine::onEnd);
  }

  @Override
  public void onFailure(UdfException failure) {
    monitor.update(() -> machine.fail(failure));
  }
}
