package io.udfdispatch.benchmarks.baseline;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.nio.ByteBuffer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.spark.udf.worker.DataRequest;
import org.apache.spark.udf.worker.Finish;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.UdfControlRequest;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/** One Execute call, as grpc-java's generated asynchronous stub makes it. */
final class StockCall {
  private static final int TIMEOUT_SECONDS = 60;

  private final BlockingQueue<Object> arrived;
  private final StreamObserver<UdfRequest> requests;

  /** The stub has no back-pressure, so the caller keeps to a number of unanswered batches. */
  StockCall(Channel channel, Init init, int inFlight) throws InterruptedException {
    arrived = new ArrayBlockingQueue<>(inFlight + 1);
    requests =
        ClientCalls.asyncBidiStreamingCall(
            channel.newCall(StockServer.METHOD, CallOptions.DEFAULT), new Answers());
    ask(UdfControlRequest.newBuilder().setInit(init));
  }

  void send(ByteBuffer batch) {
    DataRequest.Builder data = DataRequest.newBuilder().setData(ByteString.copyFrom(batch));
    requests.onNext(UdfRequest.newBuilder().setData(data).build());
  }

  ByteBuffer receive() throws InterruptedException {
    return take().getData().getData().asReadOnlyByteBuffer();
  }

  void finish() throws InterruptedException {
    ask(UdfControlRequest.newBuilder().setFinish(Finish.getDefaultInstance()));
    requests.onCompleted();
  }

  private void ask(UdfControlRequest.Builder control) throws InterruptedException {
    requests.onNext(UdfRequest.newBuilder().setControl(control).build());
    if (!take().hasControl()) {
      throw new IllegalStateException("The baseline answered a control message with data.");
    }
  }

  private UdfResponse take() throws InterruptedException {
    Object next = arrived.poll(TIMEOUT_SECONDS, SECONDS);
    if (next instanceof UdfResponse response) {
      return response;
    }
    throw new IllegalStateException("The baseline gave no answer.", (Throwable) next);
  }

  private final class Answers implements StreamObserver<UdfResponse> {
    @Override
    public void onNext(UdfResponse response) {
      arrived.add(response);
    }

    @Override
    public void onError(Throwable failure) {
      arrived.add(failure);
    }

    @Override
    public void onCompleted() {
      // Every answer has been counted by then.
    }
  }
}
