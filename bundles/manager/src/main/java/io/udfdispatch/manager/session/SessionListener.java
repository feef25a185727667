package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.WorkerEvent;
import java.nio.ByteBuffer;

/** Feeds what a stream reports into its session's state machine, until the stream is replaced. */
final class SessionListener implements StreamListener {
  private final SessionMonitor monitor;
  private final SessionMachine machine;
  private final StreamCalls calls;
  private final boolean isRetry;

  SessionListener(
      SessionMonitor monitor, SessionMachine machine, StreamCalls calls, boolean isRetry) {
    this.monitor = monitor;
    this.machine = machine;
    this.calls = calls;
    this.isRetry = isRetry;
  }

  @Override
  public void onReady() {
    update(machine::start);
  }

  @Override
  public void onEvent(WorkerEvent event) {
    if (event instanceof WorkerEvent.Data data) {
      ByteBuffer bytes = data.batch().bytes().slice().asReadOnlyBuffer();
      update(() -> machine.onData(data.batch(), bytes), () -> calls.release(data.batch()));
    } else {
      update(() -> machine.onControl(event));
    }
  }

  @Override
  public void onSent(int bytes) {
    update(() -> machine.onSent(bytes));
  }

  @Override
  public void onWorkerGone() {
    update(machine::onWorkerGone);
  }

  @Override
  public void onEnd() {
    update(machine::onEnd);
  }

  @Override
  public void onFailure(UdfException failure) {
    update(() -> machine.onFailure(failure));
  }

  private void update(Runnable change) {
    update(change, () -> {});
  }

  private void update(Runnable change, Runnable ifReplaced) {
    monitor.update(() -> (machine.hasRetried() == isRetry ? change : ifReplaced).run());
  }
}
