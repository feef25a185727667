package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.stdio.HelloVariant;
import io.udfdispatch.conformance.stdio.Kind;
import java.util.List;
import java.util.Optional;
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
            context -> context.session().sendRows(3).finish().awaitEnd()),
        Rule.must(
            "late-frames",
            "Frames for a stream that has ended are ignored",
            FrameRules::late,
            Need.REUSE),
        Rule.must("manage-ids", "Each MANAGE is answered under its own id", FrameRules::ids),
        Rule.must(
            "manage-unknown", "A MANAGE of an unknown kind gets an empty one", FrameRules::unknown),
        Rule.must("reset", "After RESET nothing is sent on the stream", FrameRules::reset),
        Rule.must(
                "hello-version",
                "An offer of a higher version gets version=1",
                RuleContext::heartbeat)
            .after(HelloVariant.HIGHER_VERSION),
        Rule.must("hello-unknown-keys", "Unknown keys in HELLO are ignored", RuleContext::heartbeat)
            .after(HelloVariant.UNKNOWN_KEYS),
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
            context -> {
              CreditRules.blockedSession(context);
              exitsWithStdin(context);
            },
            Need.OWN_PROCESS),
        Rule.should(
            "bad-frame-kind",
            "A frame of an unknown kind ends the process, with a word on stderr",
            context -> exitsOn(context, "a frame of the kind 99", UNKNOWN_KIND, 0),
            Need.OWN_PROCESS),
        Rule.should(
            "bad-frame-size",
            "A body of the wrong size ends the process, with a word on stderr",
            context -> exitsOn(context, "CREDIT with a body of 5 bytes", CREDIT, 5),
            Need.OWN_PROCESS));
  }

  private static void late(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendRows(3).finish();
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
          context.sent().add("CREDIT, RESET");
          session.frames().giveCredit();
          session.frames().reset();
        };
    requireSilence(context, session, "no answer on a stream that has ended", frames);
    context.heartbeat();
  }

  /** A pause first, so that no frame can cross the RESET. */
  private static void reset(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session();
    session.pause(() -> false);
    Runnable frames =
        () -> {
          session.drop();
          session.sendRows(3).send(Requests.FINISH);
        };
    requireSilence(context, session, "nothing on a stream that has been reset", frames);
  }

  /** One id is an open stream's too, and one has its highest bit set. */
  private static void ids(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session();
    List<CompletableFuture<WorkerResponse>> calls =
        IntStream.of(70_000, session.frames().id(), 0xfffffff0)
            .mapToObj(id -> heartbeat(context, id))
            .toList();
    for (CompletableFuture<WorkerResponse> call : calls) {
      context.awaitHeartbeat(call);
    }
    session.sendRows(3).finish();
  }

  private static CompletableFuture<WorkerResponse> heartbeat(RuleContext context, int id) {
    context.sent().add("Heartbeat with the id " + Integer.toUnsignedString(id));
    return context.frames().manage(id, Requests.HEARTBEAT);
  }

  private static void unknown(RuleContext context) throws InterruptedException {
    String expected = "MANAGE with an empty body";
    WorkerRequest request =
        WorkerRequest.newBuilder().setUnknownFields(InitRules.UNKNOWN_FIELD).build();
    RuleViolation.unless(
        context
            .answer(context.ask(request), expected)
            .filter(answer -> answer.getSerializedSize() == 0)
            .isPresent(),
        expected);
    context.heartbeat();
  }

  /** The wire finds the stray bytes. Those in a buffer come out only at the exit. */
  private static void clean(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendRows(3).send(ErrorRules.UNDECODABLE);
    session.send(Requests.FINISH).awaitTerminator();
    session.finishUp();
    closeStdin(context);
    context.frames().await(context.timeouts().answer(), () -> false);
  }

  private static void exitsWithStdin(RuleContext context) throws InterruptedException {
    closeStdin(context);
    context.awaitExit();
  }

  private static void exitsOn(RuleContext context, String description, int kind, int length)
      throws InterruptedException {
    String before = context.lastOutput();
    context.sent().add(description);
    context.frames().sendUnchecked(kind, ByteString.copyFrom(new byte[length]));
    context.awaitExit();
    RuleViolation.unless(!context.lastOutput().equals(before), "a word on stderr before the exit");
  }

  /** Expects no frame on a stream that has none under way, whatever it is sent. */
  private static void requireSilence(
      RuleContext context, CheckedStream session, String expected, Runnable trigger)
      throws InterruptedException {
    Optional<Kind> frame = session.frames().awaitFrameAfter(trigger, context.timeouts().pause());
    if (frame.isPresent()) {
      context.received().add("then " + frame.get());
      throw new RuleViolation(expected);
    }
  }

  private static void closeStdin(RuleContext context) {
    context.sent().add("the end of stdin");
    context.frames().closeStdin();
  }
}
