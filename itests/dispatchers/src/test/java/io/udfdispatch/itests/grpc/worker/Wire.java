package io.udfdispatch.itests.grpc.worker;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/**
 * One Execute call as a blocking stream. It takes a message only when asked, and writes only when
 * the host has room, so back-pressure shows. The journal gets what passes, as "in" and "out".
 */
final class Wire extends ServerCall.Listener<UdfRequest> {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final ServerCall<UdfRequest, UdfResponse> call;
  private final Journal journal;
  private final BlockingQueue<Optional<UdfRequest>> received = new LinkedBlockingQueue<>();
  private final CountDownLatch sent = new CountDownLatch(1);

  Wire(ServerCall<UdfRequest, UdfResponse> call, Metadata headers, Journal journal) {
    this.call = call;
    this.journal = journal;
    journal.note("authority " + call.getAuthority());
    journal.note("authorization " + headers.get(AUTHORIZATION));
    call.sendHeaders(new Metadata());
  }

  static String kind(UdfRequest request) {
    return request.hasData() ? "DATA" : request.getControl().getControlCase().name();
  }

  /** Empty once the host has ended its side. */
  Optional<UdfRequest> read() throws InterruptedException {
    call.request(1);
    return received.take();
  }

  void write(UdfResponse response) throws InterruptedException {
    synchronized (this) {
      while (!call.isReady()) {
        wait();
      }
    }
    journal.note(
        "out " + (response.hasData() ? "DATA" : response.getControl().getControlCase().name()));
    call.sendMessage(response);
  }

  void end(Status status) {
    call.close(status, new Metadata());
  }

  /** Returns once all of a call that has been ended is with the system. */
  void flush() throws InterruptedException {
    sent.await();
  }

  @Override
  public void onComplete() {
    sent.countDown();
  }

  @Override
  public void onMessage(UdfRequest request) {
    journal.note("in " + kind(request));
    received.add(Optional.of(request));
  }

  @Override
  public void onHalfClose() {
    journal.note("in HALF_CLOSE");
    received.add(Optional.empty());
  }

  @Override
  public synchronized void onReady() {
    notifyAll();
  }
}
