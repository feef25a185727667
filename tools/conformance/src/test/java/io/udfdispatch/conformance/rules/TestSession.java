package io.udfdispatch.conformance.rules;

import static io.udfdispatch.conformance.rules.Answers.ACCEPTED;
import static io.udfdispatch.conformance.rules.Answers.CANCELLED;
import static io.udfdispatch.conformance.rules.Answers.FINISHED;
import static io.udfdispatch.conformance.rules.Answers.protocolError;
import static io.udfdispatch.conformance.rules.Answers.workerError;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.Init;
import org.apache.spark.udf.worker.PayloadChunk;
import org.apache.spark.udf.worker.UdfControlRequest;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;

/** One Execute stream of the test worker. Confined to its event loop. */
final class TestSession extends ServerCall.Listener<UdfRequest> {
  private enum Phase {
    NEW,
    CHUNKS,
    RUNNING,
    FINISHING,
    FAILED,
    ENDED
  }

  private final TestWorker worker;
  private final ServerCall<UdfRequest, UdfResponse> call;
  private final List<ByteString> held;
  private Phase phase = Phase.NEW;
  private TestHandshake handshake;
  private Optional<ExecutionError> heldViolation = Optional.empty();
  private long inputBytes;
  private boolean closed;

  TestSession(TestWorker worker, ServerCall<UdfRequest, UdfResponse> call) {
    this.worker = worker;
    this.call = call;
    held = sharesRows() ? worker.sharedRows : new ArrayList<>();
    call.sendHeaders(new Metadata());
    call.request(Integer.MAX_VALUE);
  }

  @Override
  public void onMessage(UdfRequest request) {
    UdfControlRequest control = request.getControl();
    if (request.hasData()) {
      onData(request.getData().getData());
    } else if (control.hasInit()) {
      onInit(control.getInit());
    } else if (control.hasPayload()) {
      onChunk(control.getPayload());
    } else if (control.hasFinish()) {
      onFinish();
    } else if (control.hasCancel()) {
      onCancelMessage();
    } else if (has(Defect.DIES_ON_UNKNOWN_REQUEST)) {
      worker.crash();
    } else if (!worker.lenient()) {
      violation();
    }
  }

  @Override
  public void onHalfClose() {
    if (!has(Defect.OPEN_AFTER_FINISH)) {
      close(Status.OK);
    }
  }

  @Override
  public void onCancel() {
    closed = true;
    phase = Phase.ENDED;
    worker.ended(this);
    if (has(Defect.DIES_ON_DROP)) {
      worker.crash();
    }
  }

  void abort(ExecutionError error) {
    fail(error);
    terminate(CANCELLED);
  }

  private void onInit(Init init) {
    if (phase == Phase.NEW) {
      handshake = new TestHandshake(worker, init);
      phase = Phase.CHUNKS;
      if (!init.getIsChunkingPayload()) {
        load();
      }
    } else if (has(Defect.ANSWERS_SECOND_INIT)) {
      send(ACCEPTED);
    } else if (!has(Defect.IGNORES_INIT_BETWEEN_CHUNKS)) {
      violation();
    }
  }

  private void onChunk(PayloadChunk chunk) {
    if (phase == Phase.CHUNKS) {
      handshake.add(chunk);
      if (has(Defect.ANSWERS_FIRST_CHUNK)) {
        send(ACCEPTED);
      } else if (chunk.getLast()) {
        load();
      }
    } else if (has(Defect.EARLY_CHUNK_AS_STATUS)) {
      close(Status.INTERNAL);
    } else if (has(Defect.LATE_CHUNK_IS_WORKER_ERROR)) {
      fail(workerError("A chunk"));
    } else {
      violation();
    }
  }

  private void load() {
    Optional<ExecutionError> problem = heldViolation.or(handshake::problem);
    if (problem.isPresent()) {
      phase = has(Defect.LOAD_ERROR_IN_ERROR_RESPONSE) ? Phase.RUNNING : phase;
      fail(problem.get());
      return;
    }
    sendIf(has(Defect.DATA_BEFORE_INIT_RESPONSE), Answers.data(Rows.encode(List.of())));
    send(ACCEPTED);
    phase = Phase.RUNNING;
    worker.usedUp = has(Defect.SERVES_ONCE);
    sendIf(has(Defect.TWO_INIT_RESPONSES), ACCEPTED);
    sendIf(has(Defect.EMPTY_RESPONSE), UdfResponse.getDefaultInstance());
    sendIf(has(Defect.CANCELS_UNASKED), CANCELLED);
    sendIf(worker.lenient(), Answers.OF_A_NEWER_KIND);
    sendIf(worker.lenient(), Answers.data(Rows.encode(List.of())));
  }

  private void onData(ByteString batch) {
    if (phase == Phase.RUNNING) {
      inputBytes += batch.size();
      if (worker.lenient() || sharesRows() || has(Defect.REVERSES_BATCHES)) {
        held.add(has(Defect.REVERSES_BATCHES) ? 0 : held.size(), batch);
      } else {
        decode(batch).ifPresent(rows -> echo(batch, rows));
      }
    } else if (has(Defect.ECHOES_AFTER_ERROR) || has(Defect.ECHOES_AFTER_FINISH)) {
      send(Answers.data(batch));
      drain();
    } else if (has(Defect.REPEATS_ERRORS) || has(Defect.EARLY_DATA_IN_ERROR_RESPONSE)) {
      send(Answers.failed(protocolError("A batch")));
    } else if (!has(Defect.IGNORES_DATA_BETWEEN_CHUNKS)) {
      violation();
    }
  }

  private void echo(ByteString batch, List<Optional<String>> rows) {
    if (has(Defect.DIES_ON_EMPTY_BATCH) && rows.isEmpty()) {
      worker.crash();
    } else if (has(Defect.NULLS_BECOME_TEXT)) {
      send(
          Answers.data(
              Rows.encode(rows.stream().map(row -> row.or(() -> Optional.of(""))).toList())));
    } else if (has(Defect.SCHEMA_BEFORE_EACH_BATCH)) {
      send(Answers.data(Rows.SCHEMA.concat(batch)));
    } else if (inputBytes < 4_000_000 || !has(Defect.DROPS_OUTPUT_BEYOND_4_MB)) {
      send(Answers.data(batch));
    }
    sendIf(has(Defect.FINISHES_EARLY), FINISHED);
  }

  private Optional<List<Optional<String>>> decode(ByteString batch) {
    try {
      return Optional.of(Rows.decode(batch, Integer.MAX_VALUE));
    } catch (RuntimeException e) {
      worker.usedUp = has(Defect.SPOILT_BY_ERROR);
      if (has(Defect.ERROR_AS_STATUS)) {
        close(Status.INTERNAL);
      }
      fail(
          has(Defect.ERROR_WITHOUT_KIND)
              ? ExecutionError.getDefaultInstance()
              : workerError("No Arrow"));
      return Optional.empty();
    }
  }

  private void onFinish() {
    if (has(Defect.FINISHES_AFTER_ERROR) || has(Defect.EARLY_FINISH_IS_ANSWERED)) {
      terminate(FINISHED);
    } else if (phase != Phase.RUNNING) {
      if (!has(Defect.IGNORES_FINISH_BETWEEN_CHUNKS)) {
        violation();
      }
    } else if (has(Defect.NEEDS_INPUT) && inputBytes == 0) {
      fail(workerError("No input"));
    } else {
      phase = Phase.FINISHING;
      if (worker.lenient() || has(Defect.BOTH_TERMINATORS)) {
        drain();
      } else if (!has(Defect.ECHOES_AFTER_FINISH)) {
        worker.later(this::drain);
      }
    }
  }

  /** Sends what was held in batches of a size of its own. */
  private void drain() {
    List<Optional<String>> rows = new ArrayList<>();
    held.forEach(batch -> decode(batch).ifPresent(rows::addAll));
    held.clear();
    if (phase == Phase.FINISHING) {
      for (int start = 0; start < rows.size(); start += 77) {
        send(Answers.data(Rows.encode(rows.subList(start, Math.min(start + 77, rows.size())))));
      }
      terminate(FINISHED);
    }
  }

  private void onCancelMessage() {
    if (phase == Phase.ENDED) {
      sendIf(has(Defect.BOTH_TERMINATORS) || has(Defect.ANSWERS_LATE_CANCEL), CANCELLED);
    } else if (has(Defect.CANCEL_JUST_CLOSES)) {
      close(Status.OK);
    } else if (has(Defect.CANCELS_ALL_STREAMS)) {
      worker.sessions().forEach(session -> session.terminate(CANCELLED));
    } else if (!has(Defect.IGNORES_FIRST_CANCEL)) {
      sendIf(has(Defect.CANCEL_ACCEPTS_CHUNKS), ACCEPTED);
      sendIf(worker.lenient() && phase == Phase.CHUNKS, Answers.refused(workerError("Cancelled")));
      terminate(has(Defect.CANCEL_GETS_FINISH) ? FINISHED : CANCELLED);
    }
  }

  private void violation() {
    if (worker.lenient() && phase == Phase.CHUNKS) {
      heldViolation = Optional.of(protocolError("Out of order"));
    } else {
      fail(protocolError("Out of order"));
    }
  }

  private void fail(ExecutionError error) {
    if (phase != Phase.FAILED && phase != Phase.ENDED) {
      send(phase.compareTo(Phase.RUNNING) < 0 ? Answers.refused(error) : Answers.failed(error));
      phase = Phase.FAILED;
      if (worker.lenient()) {
        terminate(CANCELLED);
      }
    }
  }

  private void terminate(UdfResponse terminator) {
    if (phase == Phase.ENDED) {
      return;
    }
    boolean aborts =
        has(Defect.CANCEL_ENDS_IN_STATUS)
            || (phase == Phase.FAILED && has(Defect.ERROR_ENDS_IN_STATUS));
    phase = Phase.ENDED;
    send(terminator);
    boolean lingers =
        worker.lenient()
            || has(Defect.OPEN_AFTER_FINISH)
            || has(Defect.BOTH_TERMINATORS)
            || has(Defect.ANSWERS_LATE_CANCEL);
    if (!lingers) {
      close(aborts ? Status.ABORTED : Status.OK);
    }
  }

  private void close(Status status) {
    if (!closed && !worker.crashed) {
      closed = true;
      call.close(status, new Metadata());
      worker.ended(this);
    }
  }

  private void send(UdfResponse response) {
    sendIf(true, response);
  }

  private void sendIf(boolean wanted, UdfResponse response) {
    if (wanted && !closed && !worker.crashed) {
      call.sendMessage(response);
    }
  }

  private boolean sharesRows() {
    return has(Defect.SHARES_ONE_BUFFER) || has(Defect.KEEPS_CANCELLED_ROWS);
  }

  private boolean has(Defect defect) {
    return worker.has(defect);
  }
}
