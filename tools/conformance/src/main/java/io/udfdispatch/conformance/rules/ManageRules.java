package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.rules.Rule.Need;
import io.udfdispatch.conformance.wire.Wire;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.udf.worker.ShutdownResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** The Manage call, and the ways to reach it. */
final class ManageRules {
  /** More than the threads of a server's usual pool. */
  private static final int MANY_STREAMS = 40;

  private ManageRules() {}

  static List<Rule> all() {
    return List.of(
        Rule.must("heartbeat", "Heartbeat gets HeartbeatResponse", RuleContext::heartbeat),
        Rule.must(
            "heartbeat-while-blocked",
            "Heartbeat is answered while a session's output is not being read",
            ManageRules::whileBlocked),
        Rule.should("tcp-ipv6", "On TCP, the worker listens on ::1 too", ManageRules::ipv6),
        Rule.should(
            "tcp-token",
            "On TCP, calls without UDF_DISPATCH_TOKEN are refused (not in Spark's protocol)",
            ManageRules::token),
        Rule.must(
            "heartbeat-many-streams",
            "Heartbeat is answered while " + MANY_STREAMS + " streams are open",
            ManageRules::manyStreams,
            Need.CONCURRENCY),
        Rule.must(
            "shutdown",
            "ShutdownRequest gets ShutdownResponse",
            ManageRules::shutDown,
            Need.OWN_PROCESS),
        Rule.should(
            "shutdown-settled",
            "With no stream open, sessions_settled is true",
            context -> requireSettled(shutDown(context)),
            Need.OWN_PROCESS),
        Rule.should(
            "shutdown-exits",
            "After ShutdownRequest and the last session, the process exits with 0",
            ManageRules::exits,
            Need.OWN_PROCESS),
        Rule.must(
            "shutdown-drains",
            "ShutdownRequest lets an open session finish, and does not call it settled",
            ManageRules::drains,
            Need.OWN_PROCESS),
        Rule.must(
            "shutdown-cancels",
            "cancel_sessions sends a WorkerError and CancelResponse, and the process exits",
            ManageRules::cancels,
            Need.OWN_PROCESS));
  }

  private static void whileBlocked(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendBulk();
    context.idle();
    context.heartbeat();
    session.cancel();
  }

  /** The streams wait for chunks, so none costs the loading of a function. */
  private static void manyStreams(RuleContext context) throws InterruptedException {
    List<UdfRequest> init = Requests.unfinishedHandshake(context.init()).subList(0, 1);
    for (int stream = 0; stream < MANY_STREAMS; stream++) {
      context.open().send(init);
    }
    context.idle();
    context.heartbeat();
  }

  private static void ipv6(RuleContext context) throws InterruptedException {
    Wire wire = route(context, Wire.Route.IPV6, "it takes TCP, and a machine with ::1");
    context.sent().add("Heartbeat to ::1");
    context.awaitHeartbeat(wire.manage(Requests.HEARTBEAT));
  }

  private static void token(RuleContext context) throws InterruptedException {
    Wire wire = route(context, Wire.Route.WITHOUT_TOKEN, "it takes TCP");
    String expected = "gRPC status UNAUTHENTICATED";
    context.sent().add("Heartbeat without the token");
    RuleViolation.unless(
        context.answer(wire.manage(Requests.HEARTBEAT), expected).isEmpty(), expected);
    context.open(wire).send(List.of(Requests.CANCEL), "no token").awaitRejection(expected);
  }

  private static Wire route(RuleContext context, Wire.Route route, String otherwise) {
    return context.wire().via(route).orElseThrow(() -> new NotApplicable(otherwise));
  }

  private static ShutdownResponse shutDown(RuleContext context) throws InterruptedException {
    return context.awaitShutdown(context.ask(Requests.shutdown(false)));
  }

  private static void requireSettled(ShutdownResponse response) {
    RuleViolation.unless(response.getSessionsSettled(), "ShutdownResponse with sessions_settled");
  }

  private static void exits(RuleContext context) throws InterruptedException {
    shutDown(context);
    RuleViolation.unless(context.awaitExit().exitCode().equals(OptionalInt.of(0)), "exit code 0");
  }

  /** The worker may answer at once, or only when the session has ended. */
  private static void drains(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session().sendRows(3);
    CompletableFuture<WorkerResponse> call = context.ask(Requests.shutdown(false));
    boolean answeredEarly = RuleContext.completes(call, context.timeouts().ending());
    if (answeredEarly) {
      RuleViolation.unless(
          !context.awaitShutdown(call).getSessionsSettled(),
          "sessions_settled to be false while a session is open");
      session.pause(() -> false);
    }
    session.sendRows(3).finish().finishUp();
    if (!answeredEarly) {
      context.awaitShutdown(call);
    }
  }

  private static void cancels(RuleContext context) throws InterruptedException {
    CheckedStream session = context.session();
    CompletableFuture<WorkerResponse> call = context.ask(Requests.shutdown(true));
    String expected = "ErrorResponse with a WorkerError";
    session.await(expected, () -> session.order().error().isPresent());
    RuleViolation.unless(session.order().error().orElseThrow().hasWorker(), expected);
    // A write to a process that has exited could cost us what it sent last.
    if (!session.pause(() -> session.order().terminator().isPresent())) {
      session.cancel();
    }
    session.finishUp();
    requireSettled(context.awaitShutdown(call));
    context.awaitExit();
  }
}
