package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.Status;
import io.udfdispatch.conformance.stdio.Frame;
import io.udfdispatch.conformance.stdio.Kind;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/** One test session's frames and credit. Confined to its worker's event loop. */
final class TestStream extends PlainCall<UdfRequest, UdfResponse> {
  private final StdioTestWorker worker;
  private final int id;
  private final TestSession session;
  private final Queue<UdfResponse> waiting = new ArrayDeque<>();
  private long credit = 4 << 20;
  private long owed;
  private boolean hostEnded;
  private boolean terminated;

  TestStream(StdioTestWorker worker, int id) {
    this.worker = worker;
    this.id = id;
    session = worker.open(this);
  }

  void receive(Frame frame) throws IOException {
    switch (frame.kind()) {
      case DATA -> {
        owed += frame.body().size() + (has(FrameDefect.RETURNS_NO_SURCHARGE) ? 0 : 512);
        session.onMessage(Requests.data(frame.body()));
      }
      case CREDIT -> credit += hostEnded && has(FrameDefect.DEAF_AFTER_END) ? 0 : frame.number(0);
      case END -> hostEnded = true;
      case RESET -> {
        if (!has(FrameDefect.IGNORES_RESET)) {
          worker.streams.remove(id);
          session.onCancel();
          return;
        }
      }
      default -> onRequest(UdfRequest.parseFrom(frame.body()));
    }
    flush();
  }

  private void onRequest(UdfRequest request) {
    if (request.getControl().hasCancel() && !has(FrameDefect.CANCEL_WAITS_FOR_CREDIT)) {
      waiting.removeIf(UdfResponse::hasData);
      if (waiting.remove(Answers.FINISHED)) {
        waiting.add(Answers.CANCELLED);
      }
    }
    session.onMessage(request);
  }

  @Override
  public void sendMessage(UdfResponse response) {
    waiting.add(response);
    flush();
  }

  /** The END follows the terminator, which may still be waiting. */
  @Override
  public void close(Status status, Metadata trailers) {}

  boolean hasCredit() {
    return credit > 0;
  }

  /** Credit goes back only when the output has been sent. */
  void flush() {
    if (!worker.streams.containsKey(id)) {
      return;
    }
    while (!waiting.isEmpty() && trySend(waiting.element())) {
      waiting.remove();
    }
    if (terminated) {
      if (hostEnded || !has(FrameDefect.END_WAITS_FOR_THE_HOST)) {
        worker.send(has(FrameDefect.END_WITH_A_BODY) ? Frame.of(Kind.END, id, 0) : end());
        worker.streams.remove(id);
        session.onHalfClose();
      }
    } else if (waiting.isEmpty() && owed >= (has(FrameDefect.SAVES_UP_2_MIB) ? 2 : 1) << 20) {
      worker.send(Frame.of(Kind.CREDIT, id, has(FrameDefect.GIVES_DOUBLE) ? 2 * owed : owed));
      owed = 0;
    }
  }

  private Frame end() {
    return Frame.of(has(FrameDefect.ENDS_WITH_RESET) ? Kind.RESET : Kind.END, id);
  }

  private boolean trySend(UdfResponse response) {
    if (response.hasData() && !has(FrameDefect.BATCH_IN_A_MESSAGE)) {
      return trySend(has(FrameDefect.EMPTY_DATA) ? ByteString.EMPTY : response.getData().getData());
    }
    terminated |= response.getControl().hasFinish() || response.getControl().hasCancel();
    if (terminated && has(FrameDefect.END_BEFORE_TERMINATOR)) {
      worker.send(end());
    } else if (response.getControl().hasError()) {
      worker.writeIf(FrameDefect.PRINTS_ITS_ERRORS, "Traceback\n");
    }
    worker.send(
        new Frame(
            Kind.MESSAGE,
            has(FrameDefect.WRONG_STREAM) ? id + 1 : id,
            has(FrameDefect.MESSAGES_IN_JSON)
                ? ByteString.copyFromUtf8("{\"init\": {}}")
                : response.toByteString()));
    return true;
  }

  private boolean trySend(ByteString batch) {
    long needed = has(FrameDefect.WAITS_FOR_FULL_CREDIT) ? batch.size() : 1;
    if (credit < needed && !has(FrameDefect.IGNORES_CREDIT)) {
      return false;
    }
    Optional<Frame> shared =
        has(FrameDefect.SHARES_UNASKED)
            ? Optional.of(Frame.of(Kind.SHARED, id, 64, 64))
            : worker.memory.flatMap(memory -> memory.put(id, batch));
    if (shared.isEmpty() && has(FrameDefect.WAITS_FOR_ROOM)) {
      return false;
    }
    credit -= batch.size() + (has(FrameDefect.PAYS_NO_SURCHARGE) ? 0 : 512);
    worker.send(shared.orElse(new Frame(Kind.DATA, id, batch)));
    return true;
  }

  private boolean has(FrameDefect defect) {
    return worker.has(defect);
  }
}
