package io.udfdispatch.process.pipes;

import static io.udfdispatch.frames.FrameKind.CREDIT;
import static io.udfdispatch.frames.FrameKind.DATA;
import static io.udfdispatch.frames.FrameKind.END;
import static io.udfdispatch.frames.FrameKind.FREE;
import static io.udfdispatch.frames.FrameKind.MESSAGE;
import static io.udfdispatch.frames.FrameKind.OPEN;
import static io.udfdispatch.frames.FrameKind.RESET;
import static io.udfdispatch.frames.FrameKind.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.Hello;
import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PipeConnectionTest {
  private static final int MIB = 1 << 20;
  private static final int HALF = Peer.MEMORY / 2;

  private Peer peer;

  @AfterEach
  void leavesNoThread() throws IOException {
    peer.close();
  }

  private Peer.Call open(boolean sharing) throws IOException {
    peer = new Peer().connect(sharing);
    Peer.Call call = peer.new Call();
    assertThat(peer.untilHeartbeat()).containsExactly(Frame.of(OPEN, 1));
    return call;
  }

  private static Frame data(int stream, int size) {
    return new Frame(DATA, stream, ByteBuffer.allocate(size));
  }

  @Test
  void inputWaitsForCreditAndFinishWaitsBehindIt() throws Exception {
    Peer.Call call = open(false);
    call.sendBatch(5 * MIB);
    call.sendBatch(10);
    call.stream.send(new EngineEvent.Finish());
    assertThat(peer.next().body().remaining()).isEqualTo(5 * MIB);
    peer.send(Frame.of(CREDIT, 1, MIB + 512));
    assertThat(peer.answers()).isEmpty();
    assertThat(call.sent).hasValue(1);

    peer.send(Frame.of(CREDIT, 1, 1));
    assertThat(peer.next()).isEqualTo(data(1, 10));
    assertThat(peer.next().kind()).isEqualTo(MESSAGE);
  }

  private Peer.Call firstOfEight(Map<String, String> hello) throws IOException {
    peer = new Peer().connect(hello);
    List<Peer.Call> calls = Stream.generate(() -> peer.new Call()).limit(8).toList();
    assertThat(peer.untilHeartbeat()).hasSize(8);
    return calls.get(0);
  }

  @Test
  void eachStreamHasTheWholeWindowUnlessTheWorkerLetsItBeDivided() throws Exception {
    Peer.Call call = firstOfEight(Map.of());
    call.sendBatch(3 * MIB);
    call.sendBatch(10);
    assertThat(peer.next()).isEqualTo(data(1, 3 * MIB));
    assertThat(peer.next()).isEqualTo(data(1, 10));
  }

  @Test
  void manyStreamsDivideTheWindowButEachSendsWhatTheWorkerMaySaveUp() throws Exception {
    Peer.Call call = firstOfEight(Map.of(Hello.DIVISIBLE_CREDIT, "yes"));
    call.sendBatch(MIB - 513);
    call.sendBatch(10);
    call.sendBatch(20);
    assertThat(peer.next()).isEqualTo(data(1, MIB - 513));
    assertThat(peer.next()).isEqualTo(data(1, 10));
    assertThat(peer.answers()).isEmpty();

    peer.send(Frame.of(CREDIT, 1, MIB));
    assertThat(peer.next()).isEqualTo(data(1, 20));
  }

  @Test
  void cancelOvertakesAnotherStreamsBatchesAndDropsItsOwn() throws Exception {
    Peer.Call busy = open(false);
    Peer.Call cancelled = peer.new Call();
    assertThat(peer.untilHeartbeat()).containsExactly(Frame.of(OPEN, 2));
    for (int batch = 0; batch < 3; batch++) {
      busy.sendBatch(MIB);
      cancelled.sendBatch(MIB);
    }
    cancelled.stream.send(new EngineEvent.Cancel("no"));

    List<String> order = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Frame frame = peer.next();
      order.add(frame.kind() + " " + frame.stream());
    }
    assertThat(order).containsExactlyInAnyOrder("DATA 1", "DATA 1", "DATA 1", "MESSAGE 2");
    assertThat(order.indexOf("MESSAGE 2")).isLessThan(2);
    assertThat(peer.answers()).isEmpty();
  }

  @Test
  void aStreamThatIsNotReadHoldsUpNoOther() throws Exception {
    Peer.Call unread = open(false);
    Peer.Call read = peer.new Call();
    peer.send(data(1, 3 * MIB), data(1, 3 * MIB), data(2, 7));
    assertThat(read.pull().bytes().remaining()).isEqualTo(7);
    assertThat(unread.heard).isEmpty();
  }

  @Test
  void aBatchIsPaidForWhenTheOneBeforeItIsReleased() throws Exception {
    Peer.Call call = open(false);
    peer.send(data(1, MIB), data(1, 2 * MIB));
    BatchBuffer first = call.pull();
    call.pull();
    assertThat(peer.answers()).containsExactly(Frame.of(CREDIT, 1, MIB + 512));
    first.release();
    first.release();
    assertThat(peer.answers()).containsExactly(Frame.of(CREDIT, 1, 2 * MIB + 512));
  }

  @Test
  void inputTakesThePipeWhileTheMemoryIsFull() throws Exception {
    Peer.Call call = open(true);
    call.sendBatch(MIB);
    call.sendBatch(MIB);
    assertThat(peer.next()).isEqualTo(Frame.of(SHARED, 1, 64, MIB));
    assertThat(peer.next().kind()).isEqualTo(DATA);

    peer.send(Frame.of(FREE, 0, 64));
    peer.answers();
    call.sendBatch(MIB);
    assertThat(peer.next()).isEqualTo(Frame.of(SHARED, 1, 64, MIB));
  }

  @Test
  void outputIsLentInPlaceAndOutlivesItsWorker() throws Exception {
    Peer.Call call = open(true);
    peer.send(Frame.of(SHARED, 1, HALF, 8));
    BatchBuffer batch = call.pull();
    peer.memory.put(HALF, (byte) 42);
    assertThat(batch.bytes().get(0)).isEqualTo((byte) 42);

    peer.close();
    assertThat(peer.memoryCloses).hasValue(0);
    batch.release();
    batch.release();
    assertThat(peer.memoryCloses).hasValue(1);
  }

  @Test
  void aBatchForAClosedStreamIsFreed() throws Exception {
    open(true).stream.close(WorkerStream.Ending.BROKEN);
    peer.send(Frame.of(SHARED, 1, HALF, 8), data(1, 9), Frame.of(END, 1));
    assertThat(peer.answers()).containsExactly(Frame.of(RESET, 1), Frame.of(FREE, 0, HALF));
  }

  @Test
  void declinedMemoryGoesBackAtOnce() throws Exception {
    open(false);
    assertThat(peer.memoryCloses).hasValue(1);
  }

  @Test
  void whatADeadWorkerSentComesBeforeItsFailure() throws Exception {
    Peer.Call call = open(false);
    peer.send(data(1, 5));
    peer.exit();
    assertThat(call.pull().bytes().remaining()).isEqualTo(5);
    assertThat(call.hear(UdfException.class).kind()).isEqualTo(Kind.TRANSPORT);
    assertThat(peer.new Call().hear(UdfException.class).kind()).isEqualTo(Kind.TRANSPORT);
  }

  @Test
  void whatBrokeBeforeAnySessionIsToldToEachThatWaited() throws Exception {
    peer = new Peer().connect(false);
    var unanswered = peer.connection.heartbeat();
    peer.send(data(1, 5));
    assertThat(unanswered).failsWithin(Duration.ofSeconds(30));

    for (Peer.Call call : List.of(peer.new Call(), peer.new Call())) {
      assertThat(call.hear(UdfException.class).kind()).isEqualTo(Kind.PROTOCOL);
    }
  }

  @Test
  void aBatchOverTheLimitFailsOnlyItsOwnStream() throws Exception {
    Peer.Call greedy = open(false);
    Peer.Call modest = peer.new Call();
    peer.send(data(1, Peer.MAX_MESSAGE + 1), data(2, 1));
    assertThat(greedy.hear(UdfException.class)).hasMessageContaining("limit of 8 MiB");
    assertThat(modest.pull().bytes().remaining()).isEqualTo(1);
  }

  static Stream<Arguments> breaches() {
    Frame response = new Frame(MESSAGE, 1, ByteBuffer.wrap(Peer.INITIALIZED));
    return Stream.of(
        breach("outside its half", Frame.of(SHARED, 1, 64, 8)),
        breach("offset 4294967232", Frame.of(SHARED, 1, -64, 128)),
        breach("overlaps", Frame.of(SHARED, 1, HALF, 100), Frame.of(SHARED, 1, HALF + 64, 8)),
        breach("freed the offset 64", Frame.of(FREE, 0, 64)),
        breach("without credit", data(1, 1), data(1, 5 * MIB), data(1, 1)),
        breach("owed only 0", Frame.of(CREDIT, 1, 1)),
        breach("never opened", data(2, 1)),
        breach("without bytes", data(1, 0)),
        breach("RESET, which is the host's", Frame.of(RESET, 1)),
        breach("second HELLO", Hello.frame(Map.of())),
        breach("not waiting", Frame.of(FrameKind.MANAGE, 9)),
        breach("CREDIT frame with a body of 8", Frame.of(CREDIT, 1, 1, 1)),
        breach(
            "in place of a DATA",
            new Frame(MESSAGE, 1, ByteBuffer.wrap(new byte[] {0x12, 3, 0x0a, 1, 7}))),
        breach("more than 8 responses", Collections.nCopies(9, response).toArray(Frame[]::new)));
  }

  private static Arguments breach(String words, Frame... frames) {
    return Arguments.of(words, frames);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("breaches")
  void aBreachOfTheFormatIsNamedAndEndsTheWorkersStdin(String words, Frame[] frames)
      throws Exception {
    Peer.Call call = open(true);
    peer.send(frames);
    assertThatThrownBy(() -> Stream.generate(this::nextFrame).limit(9).toList())
        .isInstanceOf(NoSuchElementException.class);
    IntStream.range(0, 3).forEach(i -> call.stream.request());
    assertThat(call.heard)
        .last(InstanceOfAssertFactories.type(UdfException.class))
        .returns(Kind.PROTOCOL, UdfException::kind)
        .satisfies(
            failure -> assertThat(failure.summary()).startsWith("f failed.").contains(words));
  }

  private Frame nextFrame() {
    try {
      return peer.next();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void anyFramesEndTheStreamOnceAndGiveTheMemoryBack() throws Exception {
    long seed = Long.getLong("seed", 1);
    Random random = new Random(seed);
    for (int round = 0; round < 500; round++) {
      Peer.Call call = open(true);
      call.sendBatch(1 << 14);
      for (int left = random.nextInt(8); left > 0; left--) {
        peer.send(plausible(random));
      }
      peer.exit();
      Object last;
      do {
        call.stream.request();
        last = call.hear(Object.class);
        if (last instanceof WorkerEvent.Data data) {
          data.batch().release();
        }
      } while (last instanceof WorkerEvent);
      peer.close();
      call.stream.close(WorkerStream.Ending.BROKEN);

      String where = "seed " + seed + ", round " + round;
      if (last instanceof UdfException failure) {
        assertThat(failure.kind()).as(where).isIn(Kind.PROTOCOL, Kind.TRANSPORT);
      }
      assertThat(call.heard).as(where).isEmpty();
      assertThat(peer.memoryCloses).as(where).hasValue(1);
    }
  }

  private static Frame plausible(Random random) {
    int[] numbers = {0, 1, 64, 512, HALF, HALF + 64, Peer.MEMORY, -1, random.nextInt()};
    IntSupplier number = () -> numbers[random.nextInt(numbers.length)];
    int stream = random.nextInt(10) == 0 ? number.getAsInt() : 1;
    return switch (random.nextInt(9)) {
      case 0, 1 -> data(stream, random.nextInt(100));
      case 2 -> Frame.of(SHARED, stream, HALF + 64 * random.nextInt(20), 1 + random.nextInt(99));
      case 3 -> Frame.of(SHARED, stream, number.getAsInt(), number.getAsInt());
      case 4 -> Frame.of(FREE, 0, number.getAsInt());
      case 5 -> Frame.of(CREDIT, stream, number.getAsInt());
      case 6 -> new Frame(MESSAGE, stream, ByteBuffer.wrap(Peer.INITIALIZED));
      case 7 -> Frame.of(MESSAGE, stream, number.getAsInt());
      default -> Frame.of(FrameKind.values()[random.nextInt(10)], stream);
    };
  }
}
