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
            probe -> probe.open().sendRows(3).awaitProtocolError()),
        Rule.must(
            "chunk-before-init",
            "A chunk before Init is a ProtocolError in InitResponse",
            probe -> probe.open().send(CHUNK).awaitProtocolError()),
        Rule.must(
            "finish-before-init",
            "Finish before Init is a ProtocolError in InitResponse",
            probe -> probe.open().send(Requests.FINISH).awaitProtocolError()),
        Rule.must(
            "init-between-chunks",
            "An Init between chunks is a ProtocolError in InitResponse",
            probe -> betweenChunks(probe, dialogue -> init(probe))),
        Rule.must(
            "data-between-chunks",
            "A batch between chunks is a ProtocolError in InitResponse",
            probe -> betweenChunks(probe, dialogue -> dialogue.batch(3))),
        Rule.must(
            "finish-between-chunks",
            "Finish between chunks is a ProtocolError in InitResponse",
            probe -> betweenChunks(probe, dialogue -> Requests.FINISH)),
        Rule.must(
            "second-init",
            "A second Init is a ProtocolError in ErrorResponse",
            probe -> probe.session().send(init(probe)).awaitProtocolError()),
        Rule.must(
            "chunk-after-init",
            "A chunk after InitResponse is a ProtocolError in ErrorResponse",
            probe -> probe.session().send(CHUNK).awaitProtocolError()),
        Rule.must(
            "data-after-finish",
            "A batch after Finish is a ProtocolError, or comes too late to matter",
            ViolationRules::dataAfterFinish),
        Rule.should(
            "unknown-request",
            "A request of an unknown kind is ignored or reported, and the stream survives",
            ViolationRules::unknownRequest));
  }

  private static UdfRequest init(Probe probe) {
    return Requests.handshake(probe.requests().init()).get(0);
  }

  /** The last chunk follows, since a worker may hold even this InitResponse back until then. */
  private static void betweenChunks(Probe probe, Function<Dialogue, UdfRequest> intruder)
      throws InterruptedException {
    List<UdfRequest> handshake = Requests.chunked(probe.requests().init(), 0, 2);
    Dialogue dialogue = probe.open().send(handshake.subList(0, 2));
    dialogue.send(intruder.apply(dialogue)).send(handshake.subList(2, handshake.size()));
    dialogue.awaitProtocolError();
  }

  private static void dataAfterFinish(Probe probe) throws InterruptedException {
    Dialogue session = probe.session().sendRows(3).send(Requests.FINISH);
    // Not among the rows that may come back.
    session.send(Requests.data(Rows.encode(List.of(Optional.of("after Finish")))));
    UdfControlResponse terminator = session.awaitTerminator();
    Optional<ExecutionError> error = session.order().error().or(() -> Errors.in(terminator));
    Breach.unless(error.map(ExecutionError::hasProtocol).orElse(true), "a ProtocolError, if any");
    session.requireEcho(error.isEmpty());
  }

  private static void unknownRequest(Probe probe) throws InterruptedException {
    UdfRequest unknown = UdfRequest.newBuilder().setUnknownFields(InitRules.UNKNOWN_FIELD).build();
    probe.session().send(unknown).send(Requests.FINISH).awaitTerminator();
  }
}
