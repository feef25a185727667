package io.udfdispatch.supervisor.service;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.spi.WorkerStream.Ending;
import java.util.concurrent.CompletableFuture;

/** The manager's part in one stream. */
final class Client implements StreamListener {
  private record Options(WorkerScope scope, String function, int maxMessageBytes)
      implements StreamOptions {}

  final CompletableFuture<Void> ready = new CompletableFuture<>();
  final CompletableFuture<UdfException> failed = new CompletableFuture<>();
  final CompletableFuture<Void> gone = new CompletableFuture<>();
  final WorkerStream stream;

  Client(WorkerDispatcher dispatcher) {
    stream = dispatcher.open(new Options(WorkerScope.DEFAULT, "f", 1000), this);
  }

  Client awaitReady() {
    CompletableFuture.anyOf(ready, failed).orTimeout(60, SECONDS).join();
    assertThat(failed).isNotDone();
    return this;
  }

  UdfException awaitFailure() {
    return failed.orTimeout(60, SECONDS).join();
  }

  void close(Ending ending) {
    stream.close(ending);
  }

  @Override
  public void onReady() {
    ready.complete(null);
  }

  @Override
  public void onEvent(WorkerEvent event) {}

  @Override
  public void onSent(int bytes) {}

  @Override
  public void onWorkerGone() {
    gone.complete(null);
  }

  @Override
  public void onEnd() {}

  @Override
  public void onFailure(UdfException failure) {
    failed.complete(failure);
  }
}
