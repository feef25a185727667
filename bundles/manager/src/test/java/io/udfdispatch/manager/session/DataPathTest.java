package io.udfdispatch.manager.session;

import static io.udfdispatch.fixtures.Patience.await;
import static io.udfdispatch.manager.session.SessionRig.NOT_YET;
import static io.udfdispatch.manager.session.SessionRig.batch;
import static io.udfdispatch.manager.session.SessionRig.text;
import static io.udfdispatch.spi.WorkerStream.Ending.BROKEN;
import static io.udfdispatch.spi.WorkerStream.Ending.CLEAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.manager.fakes.FakeStream;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerEvent;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataPathTest {
  private static final String KILOBYTE = "x".repeat(1000);

  /** A session whose worker answers each batch at once, with the copies that it is told to make. */
  private static SessionRig mapping(Function<String, List<String>> function, String... atFinish) {
    SessionRig rig = SessionRig.streaming();
    FakeStream stream = rig.stream;
    Queue<String> backlog = new ArrayDeque<>();
    stream.worker =
        event -> {
          if (event instanceof EngineEvent.Data) {
            byte[] bytes = stream.batches.get(stream.batches.size() - 1);
            stream.listener.onSent(bytes.length);
            backlog.addAll(function.apply(new String(bytes, UTF_8)));
          } else if (event instanceof EngineEvent.Finish) {
            backlog.addAll(List.of(atFinish));
          }
          if (!backlog.isEmpty()) {
            stream.data(backlog.remove());
          }
          if (event instanceof EngineEvent.Finish) {
            stream.finished();
          }
        };
    return rig;
  }

  private static InputSource inputOf(String... texts) {
    return InputSource.of(Stream.of(texts).map(SessionRig::batch).iterator());
  }

  private static List<String> drain(WorkerSession session, InputSource input) {
    List<String> output = new ArrayList<>();
    for (Optional<ByteBuffer> next; (next = session.pull(input)).isPresent(); ) {
      output.add(text(next.get()));
    }
    return output;
  }

  @Test
  void streamsInOrderAndFinishes() {
    SessionRig rig = mapping(text -> List.of(text + "!"));

    assertThat(drain(rig.session, inputOf("a", "b", "c"))).containsExactly("a!", "b!", "c!");

    assertThat(rig.stream.transcript()).isEqualTo("Init Data Data Data Finish");
    assertThat(rig.session.pull(NOT_YET)).isEmpty();
    assertThat(rig.session.outcome().orElseThrow().failure()).isEmpty();
    rig.assertEnded(CLEAN);
  }

  @Test
  void requestAndResponseNeedNoThread() {
    SessionRig rig = mapping(text -> List.of(text + text.length()));
    String last = "x";
    for (int round = 0; round < 3; round++) {
      last = text(rig.session.pull(InputSource.request(batch(last))).orElseThrow());
    }

    assertThat(last).isEqualTo("x123");
    assertThat(rig.session.pull(InputSource.empty())).isEmpty();
    rig.assertEnded(CLEAN);
  }

  @Test
  void aSourceThatAwaitsOutputIsAskedOnceInEachPull() {
    SessionRig rig = SessionRig.streaming();
    AtomicInteger asked = new AtomicInteger();
    var pull =
        rig.pulling(() -> asked.incrementAndGet() == 1 ? batch("question") : Input.AFTER_OUTPUT);
    rig.stream.listener.onSent(8);
    rig.stream.data("answer");

    assertThat(text(pull.get().orElseThrow())).isEqualTo("answer");
    assertThat(asked).hasValue(2);
  }

  @Test
  void aGeneratorNeedsNoInput() {
    SessionRig rig = mapping(text -> List.of(), "generated");

    assertThat(drain(rig.session, InputSource.empty())).containsExactly("generated");
    assertThat(rig.stream.transcript()).isEqualTo("Init Finish");
  }

  @Test
  void aSinkTakesAllInputInOnePull() {
    SessionRig rig = mapping(text -> List.of());

    assertThat(rig.session.pull(inputOf(Collections.nCopies(50, KILOBYTE).toArray(String[]::new))))
        .isEmpty();
    assertThat(rig.stream.batches).hasSize(50);
  }

  @Test
  void twoSessionsChainOnOneThread() {
    SessionRig first = mapping(text -> List.of(text + "1"), "end1");
    SessionRig second = mapping(text -> List.of(text + "2"), "end2");

    assertThat(drain(second.session, InputSource.outputOf(first.session, inputOf("a", "b"))))
        .containsExactly("a12", "b12", "end12", "end2");
    first.assertEnded(CLEAN);
    second.assertEnded(CLEAN);
  }

  @Test
  void noInputIsReadBeforeInitResponse() {
    SessionRig rig = SessionRig.opened();
    rig.pulling(inputOf("a"));
    assertThat(rig.stream.transcript()).isEqualTo("Init");

    rig.stream.initialized();

    await().until(() -> rig.stream.transcript().equals("Init Data Finish"));
  }

  @Test
  void waitingOutputComesBeforeMoreInput() {
    SessionRig rig = SessionRig.streaming();
    rig.stream.data("early");

    assertThat(rig.session.pull(inputOf("a")).map(SessionRig::text)).contains("early");
    assertThat(rig.stream.transcript()).isEqualTo("Init");
  }

  @Test
  void inputStopsAtTheByteLimitAndWaitsForRoomAndOutputTogether() {
    SessionRig rig = SessionRig.streaming();
    var pull = rig.pulling(() -> batch(KILOBYTE));
    assertThat(rig.stream.batches).hasSize(4);

    rig.stream.listener.onSent(1000);
    await().until(() -> rig.stream.batches.size() == 5);
    rig.stream.data("out");

    assertThat(pull.get().map(SessionRig::text)).contains("out");
    assertThat(rig.stream.batches).hasSize(5);
  }

  @Test
  void oneBatchGoesEvenIfItIsOverTheByteLimit() {
    SessionRig rig = SessionRig.streaming();
    rig.pulling(() -> batch(KILOBYTE.repeat(9)));

    assertThat(rig.stream.batches).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1000, 4", "1, 16", "9000, 1"})
  void outputIsRequestedOnlyUpToTheByteLimit(int size, int expected) {
    SessionRig rig = SessionRig.streaming();
    int delivered = 0;
    for (; rig.stream.requests.get() > 0; delivered++) {
      rig.stream.data("x".repeat(size));
    }
    assertThat(delivered).isEqualTo(expected);

    rig.pullText();

    assertThat(rig.stream.requests).hasValue(1);
  }

  @Test
  void aBatchIsWrittenOnTheCallersThreadBeforeTheNextIsAskedFor() {
    SessionRig rig = mapping(text -> List.of());
    ByteBuffer reused = ByteBuffer.allocate(1);
    Thread caller = Thread.currentThread();

    rig.session.pull(
        () -> {
          assertThat(Thread.currentThread()).isSameAs(caller);
          reused.put(0, (byte) (reused.get(0) + 1));
          return reused.get(0) > 3 ? Input.END : InputBatch.of(reused);
        });

    assertThat(rig.stream.batches).containsExactly(new byte[] {1}, new byte[] {2}, new byte[] {3});
  }

  @Test
  void aLentBatchOutlivesACancelAndIsTakenBackByTheNextPull() {
    SessionRig rig = SessionRig.streaming();
    rig.stream.answeringCancel().data("lent");
    rig.stream.data("dropped");
    ByteBuffer lent = rig.session.pull(NOT_YET).orElseThrow();

    Background.run(rig.session::cancel).get();

    assertThat(rig.releases).as("released without the caller's help").hasValue(1);
    assertThat(lent.isReadOnly()).isTrue();
    assertThat(text(lent)).isEqualTo("lent");
    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.CANCELLED);
    assertThat(rig.stream.buffersOut).hasValue(0);
  }

  @Test
  void outputFromBeforeADeathIsStillDelivered() {
    SessionRig rig = SessionRig.streaming();
    rig.stream.data("one");
    rig.stream.data("two");
    ByteBuffer lent = rig.session.pull(NOT_YET).orElseThrow();

    rig.stream.listener.onFailure(UdfException.of(Kind.WORKER_DIED, "gone"));

    assertThat(text(lent)).isEqualTo("one");
    assertThat(rig.pullText()).isEqualTo("two");
    assertThat(rig.pullFailure().kind()).isEqualTo(Kind.WORKER_DIED);
    rig.assertEnded(BROKEN);
  }

  @Test
  void aSmallPayloadTravelsInsideInit() {
    SessionRig rig = SessionRig.opened(Udf.builder("test", new byte[1000]));

    assertThat(rig.stream.sent)
        .singleElement()
        .isInstanceOfSatisfying(
            EngineEvent.Init.class, init -> assertThat(init.chunked()).isFalse());
  }

  @ParameterizedTest
  @ValueSource(ints = {1001, 4000, 20_500})
  void aLargePayloadTravelsInChunksUnderBackPressure(int size) {
    byte[] payload = new byte[size];
    new Random(size).nextBytes(payload);
    SessionRig rig = SessionRig.opened(Udf.builder("test", payload));
    assertThat(((EngineEvent.Init) rig.stream.sent.get(0)).chunked()).isTrue();

    ByteBuffer received = ByteBuffer.allocate(size);
    for (int next = 1; next < rig.stream.sent.size(); next++) {
      assertThat(rig.stream.sent.size() - next).isLessThanOrEqualTo(4);
      var chunk = (EngineEvent.PayloadChunk) rig.stream.sent.get(next);
      received.put(chunk.bytes().duplicate());
      assertThat(chunk.last()).isEqualTo(!received.hasRemaining());
      rig.stream.listener.onSent(chunk.bytes().remaining());
    }

    assertThat(received.array()).isEqualTo(payload);
  }

  @Test
  void theWorkersInitDataFinishDataAndMetricsReachTheCaller() {
    SessionRig rig = SessionRig.opened();
    rig.stream.listener.onEvent(
        new WorkerEvent.Initialized(Optional.of(UTF_8.encode("hello")), Optional.empty()));
    var pull = rig.finishing();
    rig.stream.listener.onEvent(
        new WorkerEvent.Finished(
            Map.of("rows", "3"), Optional.of(UTF_8.encode("bye")), Optional.empty()));

    assertThat(pull.get()).isEmpty();
    Outcome outcome = rig.session.outcome().orElseThrow();
    for (int reading = 0; reading < 2; reading++) {
      assertThat(UTF_8.decode(rig.session.initData().orElseThrow()).toString()).isEqualTo("hello");
      assertThat(UTF_8.decode(outcome.finishData().orElseThrow()).toString()).isEqualTo("bye");
    }
    assertThat(outcome.metrics()).isEqualTo(Map.of("rows", "3"));
  }

  @Test
  void aSecondReaderIsRefused() {
    SessionRig rig = SessionRig.streaming();
    rig.pulling(NOT_YET);

    assertThatThrownBy(() -> rig.session.pull(NOT_YET)).isInstanceOf(IllegalStateException.class);
    assertThat(rig.session.outcome()).isEmpty();
  }

  @Test
  void aLentBatchOnTheHeapOutlivesACloseFromAnotherThread() {
    SessionRig rig = SessionRig.streaming();
    rig.stream.answeringCancel().data("lent");
    ByteBuffer lent = rig.session.pull(NOT_YET).orElseThrow();

    Background.run(rig.session::close).get();

    assertThat(text(lent)).isEqualTo("lent");
    rig.assertEnded(CLEAN);
  }

  @Test
  void aTransportsOwnMemoryIsAbandonedByAnotherThreadsCloseAndReleasedByTheReaders() {
    SessionRig rig = SessionRig.streaming();
    List<String> calls = new CopyOnWriteArrayList<>();
    ByteBuffer memory = ByteBuffer.allocateDirect(1);
    BatchBuffer batch =
        new BatchBuffer() {
          @Override
          public ByteBuffer bytes() {
            return memory;
          }

          @Override
          public void release() {
            calls.add("release");
          }

          @Override
          public void abandon() {
            calls.add("abandon");
          }
        };
    rig.stream.answeringCancel().listener.onEvent(new WorkerEvent.Data(batch));
    rig.session.pull(NOT_YET);

    Background.run(rig.session::close).get();
    Background.run(rig.session::close).get();
    assertThat(calls).containsExactly("abandon");

    rig.session.close();
    assertThat(calls).containsExactly("abandon", "release");
    rig.assertEnded(CLEAN);
  }

  @Test
  void aRequestThatWaitingOutputOvertakesSaysSoAndGoesWithTheNextPull() {
    SessionRig rig = mapping(text -> List.of(text + "!"));
    rig.stream.data("schema");
    InputSource.Request request = InputSource.request(batch("a"));

    assertThat(rig.session.pull(request).map(SessionRig::text)).contains("schema");
    assertThat(request.isSent()).isFalse();
    assertThat(rig.session.pull(request).map(SessionRig::text)).contains("a!");
    assertThat(request.isSent()).isTrue();
  }

  @Test
  void aChainRefusesInputThatAwaitsOutputRatherThanHang() {
    SessionRig first = mapping(text -> List.of());
    SessionRig second = mapping(List::of);
    InputSource chain = InputSource.outputOf(first.session, InputSource.request(batch("a")));

    assertThatThrownBy(() -> second.session.pull(chain)).hasMessageContaining("in turn");
  }

  @Test
  void onceTheWorkerIsGoneWhatTheTransportHoldsIsTakenWithoutTheCallersHelp() {
    SessionRig rig = SessionRig.streaming();
    rig.stream.data("x".repeat(5000));
    assertThat(rig.stream.requests).hasValue(0);

    rig.stream.listener.onWorkerGone();
    rig.stream.data("x".repeat(5000));

    assertThat(rig.stream.requests).hasValue(1);
  }
}
