package io.udfdispatch.conformance.rules;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.netty.channel.EventLoopGroup;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.conformance.wire.RunningWorker;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.udf.worker.HeartbeatResponse;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.UdfResponse;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;

/** What stands for one process, on any transport. Its state is confined to one event loop. */
abstract class TestWorker implements RunningWorker {
  final List<ByteString> sharedRows = new ArrayList<>();
  boolean usedUp;
  boolean crashed;

  private final TestWorkers kind;
  private final EventLoopGroup loop;
  private final Set<TestSession> sessions = new LinkedHashSet<>();
  private final CompletableFuture<UdfException> exit = new CompletableFuture<>();
  private Runnable whenIdle = () -> {};
  private volatile String output = "";

  TestWorker(TestWorkers kind, EventLoopGroup loop) {
    this.kind = kind;
    this.loop = loop;
  }

  /** Ends the transport, as the end of the process would. */
  abstract void kill();

  TestSession open(ServerCall<UdfRequest, UdfResponse> call) {
    TestSession session = new TestSession(this, call);
    sessions.add(session);
    kind.noteStream(sessions.size());
    return session;
  }

  void serve(ServerCall<WorkerRequest, WorkerResponse> call, WorkerRequest request) {
    if (request.hasHeartbeat()) {
      heartbeat(call);
    } else {
      shutdown(call, request.getShutdown().getCancelSessions());
    }
  }

  private void heartbeat(ServerCall<WorkerRequest, WorkerResponse> call) {
    if (has(Defect.DIES_AFTER_A_SESSION)) {
      crash();
    } else if (has(Defect.WRONG_HEARTBEAT_BRANCH)) {
      answer(call, Answers.shutdown(true));
    } else if (has(Defect.TEN_THREADS) && sessions.size() >= 10) {
      call.close(Status.RESOURCE_EXHAUSTED, new Metadata());
    } else if (sessions.isEmpty() || !has(Defect.DEAF_DURING_A_SESSION)) {
      answer(
          call,
          WorkerResponse.newBuilder().setHeartbeat(HeartbeatResponse.getDefaultInstance()).build());
    }
  }

  private void shutdown(ServerCall<WorkerRequest, WorkerResponse> call, boolean cancelSessions) {
    if (has(Defect.NO_SHUTDOWN)) {
      call.close(Status.UNIMPLEMENTED, new Metadata());
      return;
    }
    if (has(Defect.SHUTDOWN_BLAMES_THE_USER)) {
      sessions().forEach(session -> session.abort(Answers.userError("Shutting down")));
    } else if (cancelSessions || has(Defect.SHUTDOWN_ALWAYS_CANCELS)) {
      sessions().forEach(session -> session.abort(Answers.workerError("Shutting down")));
    }
    if (!lenient()) {
      boolean denied = has(Defect.NEVER_SETTLED) || has(Defect.SHUTDOWN_ALWAYS_CANCELS);
      answer(call, Answers.shutdown(has(Defect.ALWAYS_SETTLED) || (sessions.isEmpty() && !denied)));
    }
    whenIdle =
        () -> {
          if (lenient()) {
            answer(call, Answers.shutdown(true));
          }
          if (!has(Defect.NEVER_EXITS)) {
            exitWith(has(Defect.EXITS_WITH_FAILURE) ? 1 : 0);
          }
        };
    ended(null);
  }

  private static void answer(ServerCall<?, WorkerResponse> call, WorkerResponse response) {
    call.sendHeaders(new Metadata());
    call.sendMessage(response);
    call.close(Status.OK, new Metadata());
  }

  boolean has(Enum<?> defect) {
    return kind.has(defect);
  }

  boolean lenient() {
    return kind.style() == TestWorkers.Style.LENIENT;
  }

  List<TestSession> sessions() {
    return List.copyOf(sessions);
  }

  void later(Runnable task) {
    loop.schedule(task, 20, MILLISECONDS);
  }

  void ended(TestSession session) {
    sessions.remove(session);
    if (sessions.isEmpty()) {
      Runnable task = whenIdle;
      whenIdle = () -> {};
      task.run();
    }
  }

  void print(String text) {
    output = text;
  }

  void crash() {
    print("Segmentation fault\nin frame 7");
    crashed = true;
    // Not from within the callback of a stream that it would end.
    loop.execute(this::kill);
    exitWith(3);
  }

  void exitWith(int code) {
    exit.complete(
        UdfException.builder(Kind.WORKER_DIED, "The worker exited with code " + code + ".")
            .exitCode(code)
            .build());
  }

  @Override
  public CompletableFuture<UdfException> exit() {
    return exit;
  }

  @Override
  public String lastOutput() {
    return output;
  }

  @Override
  public void close() {
    kill();
    kind.noteEnd();
  }
}
