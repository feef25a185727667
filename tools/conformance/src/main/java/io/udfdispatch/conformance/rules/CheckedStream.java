package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.stdio.StdioCall;
import io.udfdispatch.conformance.wire.Call;
import io.udfdispatch.conformance.wire.StreamEvent;
import io.udfdispatch.conformance.wire.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.jspecify.annotations.Nullable;

/**
 * One Execute stream, as the steps that rules are made of. It reads only while a step waits, and
 * every step throws {@link RuleViolation} if the worker does not do its part in time.
 */
final class CheckedStream {
  private final ResponseOrder order = new ResponseOrder();
  private final RuleContext context;
  private final String prefix;
  private final Echo echo;
  private final Call call;
  private boolean sending = true;
  private @Nullable StreamEvent end;

  /** The number tells the streams of one rule apart. */
  CheckedStream(RuleContext context, Wire wire, int number) {
    this.context = context;
    prefix = number == 1 ? "" : "[stream " + number + "] ";
    echo = new Echo("stream " + number);
    call = wire.execute();
  }

  ResponseOrder order() {
    return order;
  }

  /** Only for a rule about frames. */
  StdioCall frames() {
    return (StdioCall) call;
  }

  boolean isClosed() {
    return end instanceof StreamEvent.End;
  }

  boolean hasAllRows() {
    return echo.difference(true).isEmpty();
  }

  CheckedStream send(UdfRequest request) {
    return send(List.of(request));
  }

  CheckedStream send(List<UdfRequest> requests) {
    return send(requests, "");
  }

  /** The remark says what is special about the first message. */
  CheckedStream send(List<UdfRequest> requests, String remark) {
    String suffix = remark.isEmpty() ? "" : " with " + remark;
    for (UdfRequest request : requests) {
      context.sent().add(prefix + Descriptions.of(request) + suffix);
      suffix = "";
      order.sent(request);
      call.send(request);
    }
    return this;
  }

  /** A batch of the next rows, which must then be sent. */
  UdfRequest batch(int rows) {
    return Requests.data(echo.batch(rows, 0));
  }

  CheckedStream sendRows(int rows) {
    return send(List.of(batch(rows)), rows == 0 ? "no rows" : "");
  }

  /** Sends 8 MB in 16 batches: more than a transport holds for a slow reader. */
  CheckedStream sendBulk() {
    for (int batch = 0; batch < 16; batch++) {
      sendLongRows(125);
    }
    return this;
  }

  /** Sends a batch with 4 kB for each row. */
  CheckedStream sendLongRows(int rows) {
    return send(Requests.data(echo.batch(rows, 5_000)));
  }

  CheckedStream awaitInitResponse(String expected) throws InterruptedException {
    await(expected, order::initAnswered);
    return this;
  }

  CheckedStream awaitAcceptance() throws InterruptedException {
    String expected = "InitResponse without an error";
    awaitInitResponse(expected);
    requireNoError(order.error(), expected, "does not load");
    return this;
  }

  /** Expects an error of any kind in InitResponse, and ends the stream. */
  void awaitRefusal() throws InterruptedException {
    String expected = "InitResponse with an error";
    awaitInitResponse(expected);
    RuleViolation.unless(!order.accepted(), expected);
    cancel();
  }

  /** Expects a ProtocolError where the phase puts it, and ends the stream. */
  void awaitProtocolError() throws InterruptedException {
    boolean running = order.accepted();
    String expected = (running ? "ErrorResponse" : "InitResponse") + " with a ProtocolError";
    await(expected, () -> order.error().isPresent() || order.accepted() != running);
    RuleViolation.unless(order.error().filter(ExecutionError::hasProtocol).isPresent(), expected);
    cancel();
  }

  /** Sends Finish, and expects all rows back and then FinishResponse. */
  CheckedStream finish() throws InterruptedException {
    return send(Requests.FINISH).awaitFinishResponse();
  }

  CheckedStream awaitFinishResponse() throws InterruptedException {
    String expected = "the rows that were sent, then FinishResponse without an error";
    await(expected, () -> order.terminator().isPresent() || order.error().isPresent());
    requireNoError(order.error(), expected, "fails");
    UdfControlResponse terminator = order.terminator().orElseThrow();
    RuleViolation.unless(terminator.hasFinish(), expected);
    requireNoError(Errors.in(terminator), expected, "fails");
    return requireEcho(true);
  }

  /** Sends Cancel, and expects CancelResponse. After an error, that may have come already. */
  CheckedStream cancel() throws InterruptedException {
    send(Requests.CANCEL);
    await("CancelResponse", () -> order.terminator().filter(each -> each.hasCancel()).isPresent());
    return this;
  }

  /** Accepts either terminator, and answers an error with Cancel, as an engine must. */
  UdfControlResponse awaitTerminator() throws InterruptedException {
    String expected = "FinishResponse, or an error and CancelResponse";
    await(expected, () -> order.terminator().isPresent() || order.error().isPresent());
    if (order.terminator().isEmpty() && !order.cancelSent()) {
      send(Requests.CANCEL);
    }
    await("CancelResponse", () -> order.terminator().isPresent());
    return order.terminator().orElseThrow();
  }

  /** Compares values, since the worker may change batch boundaries and encodings. */
  CheckedStream requireEcho(boolean whole) {
    Optional<String> difference = echo.difference(whole);
    if (difference.isPresent()) {
      context.received().add(prefix + "where " + difference.get());
      throw new RuleViolation(
          whole ? "all rows back, unchanged and in order" : "only rows that were sent, in order",
          "does not echo: " + difference.get() + ".");
    }
    return this;
  }

  /** After the terminator: half-closes, and expects the worker to close its side. */
  void awaitClose() throws InterruptedException {
    halfClose();
    awaitEnd();
  }

  /** After the terminator: expects the worker to close its side. */
  void awaitEnd() throws InterruptedException {
    String expected = "the stream to be closed in good order after the terminator";
    if (!listen(context.timeouts().answer(), () -> false) && end == null) {
      throw context.timedOut(expected);
    }
    RuleViolation.unless(isClosed(), expected);
  }

  /** Expects the transport to turn the stream away. */
  void awaitRejection(String expected) throws InterruptedException {
    await(expected, () -> end instanceof StreamEvent.Broken);
  }

  /** Gives the worker a moment to send what it may or should not, or until the condition holds. */
  boolean pause(BooleanSupplier until) throws InterruptedException {
    return listen(context.timeouts().pause(), until);
  }

  void await(String expected, BooleanSupplier condition) throws InterruptedException {
    BooleanSupplier decided = () -> condition.getAsBoolean() || order.terminator().isPresent();
    if (!listen(context.timeouts().answer(), decided) && end == null) {
      throw context.timedOut(expected);
    }
    RuleViolation.unless(condition.getAsBoolean(), expected);
  }

  void drop() {
    context.sent().add(prefix + "a reset of the stream");
    abandon();
  }

  /** Ends the stream as an engine would, and returns whether the worker has closed it too. */
  boolean finishUp() throws InterruptedException {
    if (order.terminator().isPresent()) {
      halfClose();
      listen(context.timeouts().ending(), () -> false);
    }
    return isClosed();
  }

  void abandon() {
    sending = false;
    call.drop();
  }

  void halfClose() {
    if (sending) {
      sending = false;
      call.halfClose();
    }
  }

  /** Reads until the condition holds, the stream ends or the time is up; true for the first. */
  boolean listen(Duration limit, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (end != null || left <= 0) {
        return false;
      }
      call.next(Duration.ofNanos(left)).ifPresent(this::receive);
    }
    return true;
  }

  private void receive(StreamEvent event) {
    if (event instanceof StreamEvent.Message message) {
      UdfResponse response = message.response();
      context.received().add(prefix + Descriptions.of(response));
      order.received(response);
      if (response.hasData()) {
        echo.returned(response.getData().getData());
      }
      return;
    }
    end = event;
    if (event instanceof StreamEvent.Broken broken) {
      context.transportFailed(prefix + broken.reason());
    } else {
      context.received().add(prefix + "the end of the stream");
    }
  }

  private static void requireNoError(Optional<ExecutionError> error, String expected, String verb) {
    if (error.isPresent()) {
      throw new RuleViolation(expected, verb + ": " + Errors.message(error.get()));
    }
  }
}
