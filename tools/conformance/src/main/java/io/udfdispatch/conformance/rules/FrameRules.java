package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.wire.Greeting;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** Frames: the ends of streams, Manage, HELLO, and the end of the process. */
final class FrameRules {
  private static final int UNKNOWN_KIND = 99;
  private static final int CREDIT = 5;

  private FrameRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.should(
            "end-unprompted",
            "END follows the terminator without waiting for the host's",
            probe -> probe.session().sendRows(3).finish().awaitEnd()),
        Rule.must(
            "late-frames",
            "Frames for a stream that has ended are ignored",
            FrameRules::late,
            Need.REUSE),
        Rule.must("manage-ids", "Each MANAGE is answered under its own id", FrameRules::ids),
        Rule.must(
            "manage-unknown", "A MANAGE of an unknown kind gets an empty one", FrameRules::unknown),
        Rule.must("reset", "After RESET nothing is sent on the stream", FrameRules::reset),
        Rule.must("hello-version", "An offer of a higher version gets version=1", Probe::heartbeat)
            .after(Greeting.HIGHER_VERSION),
        Rule.must("hello-unknown-keys", "Unknown keys in HELLO are ignored", Probe::heartbeat)
            .after(Greeting.UNKNOWN_KEYS),
        Rule.must(
            "stdout-clean",
            "Nothing but frames reaches stdout, through an error and up to the exit",
            FrameRules::clean,
            Need.OWN_PROCESS),
        Rule.must(
            "stdin-ends",
            "The process exits when stdin ends",
            FrameRules::exitsWithStdin,
            Need.OWN_PROCESS),
        Rule.must(
            "stdin-ends-blocked",
            "The process exits when stdin ends while its output waits for credit",
            probe -> {
              probe.pipes().blockedSession();
              exitsWithStdin(probe);
            },
            Need.OWN_PROCESS),
        Rule.should(
            "bad-frame-kind",
            "A frame of an unknown kind ends the process, with a word on stderr",
            probe -> exitsOn(probe, "a frame of the kind 99", UNKNOWN_KIND, 0),
            Need.OWN_PROCESS),
        Rule.should(
            "bad-frame-size",
            "A body of the wrong size ends the process, with a word on stderr",
            probe -> exitsOn(probe, "CREDIT with a body of 5 bytes", CREDIT, 5),
            Need.OWN_PROCESS));
  }

  private static void late(Probe probe) throws InterruptedException {
    Dialogue session = probe.session().sendRows(3).finish();
    // No request may follow the host's END, which the worker may be waiting for.
    boolean takesRequests = session.pause(session::isClosed);
    if (!takesRequests) {
      session.awaitClose();
    }
    Runnable frames =
        () -> {
          if (takesRequests) {
            session.sendRows(3).send(Requests.CANCEL).halfClose();
          }
          probe.sent().add("CREDIT, RESET");
          session.frames().giveCredit();
          session.frames().reset();
        };
    probe.pipes().requireSilence(session, "no answer on a stream that has ended", frames);
    probe.heartbeat();
  }

  /** A pause first, so that no frame can cross the RESET. */
  private static void reset(Probe probe) throws InterruptedException {
    Dialogue session = probe.session();
    session.pause(() -> false);
    Runnable frames =
        () -> {
          session.drop();
          session.sendRows(3).send(Requests.FINISH);
        };
    probe.pipes().requireSilence(session, "nothing on a stream that has been reset", frames);
  }

  /** One id is an open stream's too, and one has its highest bit set. */
  private static void ids(Probe probe) throws InterruptedException {
    Dialogue session = probe.session();
    List<CompletableFuture<WorkerResponse>> calls =
        IntStream.of(70_000, session.frames().id(), 0xfffffff0)
            .mapToObj(id -> heartbeat(probe, id))
            .toList();
    for (CompletableFuture<WorkerResponse> call : calls) {
      probe.awaitHeartbeat(call);
    }
    session.sendRows(3).finish();
  }

  private static CompletableFuture<WorkerResponse> heartbeat(Probe probe, int id) {
    probe.sent().add("Heartbeat with the id " + Integer.toUnsignedString(id));
    return probe.pipes().wire().manage(id, Requests.HEARTBEAT);
  }

  private static void unknown(Probe probe) throws InterruptedException {
    String expected = "MANAGE with an empty body";
    WorkerRequest request =
        WorkerRequest.newBuilder().setUnknownFields(InitRules.UNKNOWN_FIELD).build();
    Breach.unless(
        probe
            .answer(probe.ask(request), expected)
            .filter(answer -> answer.getSerializedSize() == 0)
            .isPresent(),
        expected);
    probe.heartbeat();
  }

  /** The wire finds the stray bytes. Those in a buffer come out only at the exit. */
  private static void clean(Probe probe) throws InterruptedException {
    Dialogue session = probe.session().sendRows(3).send(ErrorRules.UNDECODABLE);
    session.send(Requests.FINISH).awaitTerminator();
    session.conclude();
    probe.pipes().closeStdin();
    probe.pipes().wire().await(probe.patience().answer(), () -> false);
  }

  private static void exitsWithStdin(Probe probe) throws InterruptedException {
    probe.pipes().closeStdin();
    probe.awaitExit();
  }

  private static void exitsOn(Probe probe, String description, int kind, int length)
      throws InterruptedException {
    String before = probe.lastOutput();
    probe.sent().add(description);
    probe.pipes().wire().sendUnchecked(kind, ByteString.copyFrom(new byte[length]));
    probe.awaitExit();
    Breach.unless(!probe.lastOutput().equals(before), "a word on stderr before the exit");
  }
}
