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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The manager's part in one stream. */
final class Client implements StreamListener {
  /** The transport notes here which worker it opened the stream on. */
  record Options(
      WorkerScope scope,
      String function,
      int maxMessageBytes,
      boolean needsNewWorker,
      List<FileConnector.Call> calls)
      implements StreamOptions {}

  final List<FileConnector.Call> calls = new CopyOnWriteArrayList<>();
  final List<WorkerEvent> events = new CopyOnWriteArrayList<>();
  final List<Integer> sent = new CopyOnWriteArrayList<>();
  final CompletableFuture<Void> ready = new CompletableFuture<>();
  final CompletableFuture<UdfException> failed = new CompletableFuture<>();
  final CompletableFuture<Void> gone = new CompletableFuture<>();
  final WorkerStream stream;

  Client(WorkerDispatcher dispatcher) {
    this(dispatcher, WorkerScope.DEFAULT, false);
  }

  Client(WorkerDispatcher dispatcher, String scope) {
    this(dispatcher, WorkerScope.named(scope), false);
  }

  Client(WorkerDispatcher dispatcher, WorkerScope scope, boolean needsNewWorker) {
    stream = dispatcher.open(new Options(scope, "f", 1000, needsNewWorker, calls), this);
  }

  long pid() {
    return calls.get(calls.size() - 1).link.pid;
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
  public void onEvent(WorkerEvent event) {
    events.add(event);
  }

  @Override
  public void onSent(int bytes) {
    sent.add(bytes);
  }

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
