package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.udf.worker.ExecutionError;
import org.apache.spark.udf.worker.UdfControlResponse;
import org.apache.spark.udf.worker.UdfRequest;

/** Messages out of order. Each is sent where no race can make it look right. */
final class ViolationRules {
  private static final UdfRequest CHUNK = Requests.chunk(ByteString.copyFromUtf8(" "), true);

  private ViolationRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must(
            "data-before-init",
            "A batch before Init is a ProtocolError in InitResponse",
            context -> context.open().sendRows(3).awaitProtocolError()),
        Rule.must(
            "chunk-before-init",
            "A chunk before Init is a ProtocolError in InitResponse",
            context -> context.open().send(CHUNK).awaitProtocolError()),
        Rule.must(
            "finish-before-init",
            "Finish before Init is a ProtocolError in InitResponse",
            context -> context.open().send(Requests.FINISH).awaitProtocolError()),
        Rule.must(
            "init-between-chunks",
            "An Init between chunks is a ProtocolError in InitResponse",
            context -> betweenChunks(context, stream -> init(context))),
        Rule.must(
            "data-between-chunks",
            "A batch between chunks is a ProtocolError in InitResponse",
            context -> betweenChunks(context, stream -> stream.batch(3))),
        Rule.must(
            "finish-between-chunks",
            "Finish between chunks is a ProtocolError in InitResponse",
            context -> betweenChunks(context, stream -> Requests.FINISH)),
        Rule.must(
            "second-init",
            "A second Init is a ProtocolError in ErrorResponse",
            context -> context.session().send(init(context)).awaitProtocolError()),
        Rule.must(
            "chunk-after-init",
            "A chunk after InitResponse is a ProtocolError in ErrorResponse",
            context -> context.session().send(CHUNK).awaitProtocolError()),
        Rule.must(
            "data-after-finish",
            "A batch after Finish is a ProtocolError, or comes too late to matter",
            ViolationRules::dataAfterFinish),
        Rule.should(
            "unknown-request",
            "A request of an unknown kind is ignored or reported, and the stream survives",
            ViolationRules::unknownRequest));
  }

  private static UdfRequest init(RuleContext context) {
    return Requests.handshake(context.init()).get(0);
  }

  /** The last chunk follows, since a worker may hold even this InitResponse back until then. */
  private static void betweenChunks(
      RuleContext context, Function<CheckedStream, UdfRequest> intruder)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(context.init(), 0, 2);
    CheckedStream stream = context.open().send(handshake.subList(0, 2));
    stream.send(intruder.apply(stream)).send(handshake.subList(2, handshake.size()));
    stream.awaitProtocolError();
  }

  private static void dataAfterFinish(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendRows(3).send(Requests.FINISH);
    // Not among the rows that may come back.
    session.send(Requests.data(Rows.encode(List.of(Optional.of("after Finish")))));
    UdfControlResponse terminator = session.awaitTerminator();
    Optional<ExecutionError> error = session.order().error().or(() -> Errors.in(terminator));
    RuleViolation.unless(
        error.map(ExecutionError::hasProtocol).orElse(true), "a ProtocolError, if any");
    session.requireEcho(error.isEmpty());
  }

  private static void unknownRequest(RuleContext context) throws InterruptedException {
    UdfRequest unknown = UdfRequest.newBuilder().setUnknownFields(InitRules.UNKNOWN_FIELD).build();
    context.session().send(unknown).send(Requests.FINISH).awaitTerminator();
  }
}
