package io.udfdispatch.manager.session;

import static io.udfdispatch.fixtures.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.DispatcherInfo;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Input;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.Outcome;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.Background;
import io.udfdispatch.fixtures.ManualTimer;
import io.udfdispatch.manager.fakes.FakeDispatcher;
import io.udfdispatch.manager.fakes.FakeFactory;
import io.udfdispatch.manager.fakes.FakeStream;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerStream;
import io.udfdispatch.support.Timer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** One session over a fake stream. */
final class SessionRig implements DispatcherLease {
  static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(2);

  /** Room for four batches of 1,000 bytes: the fourth takes it past the limit. */
  static final SessionLimits LIMITS =
      new SessionLimits(
          10_000, 4_000, 1_000_000, 1_000, CANCEL_TIMEOUT, Optional.empty(), Duration.ofMillis(40));

  static final InputSource NOT_YET = () -> Input.AFTER_OUTPUT;

  final FakeDispatcher dispatcher = new FakeDispatcher();
  final AtomicInteger releases = new AtomicInteger();
  final ManualTimer timer = new ManualTimer();
  Session session;
  FakeStream stream;

  private record Info(FactoryInfo factory, WorkerSpecification specification, String description)
      implements DispatcherInfo {}

  static Udf.Builder udf() {
    return Udf.builder("test", new byte[] {1}).name("f");
  }

  /** A session whose worker has got Init, and does only what the test makes it do. */
  static SessionRig opened(Udf.Builder udf) {
    SessionRig rig = new SessionRig();
    rig.dispatcher.onOpen = stream -> stream.listener.onReady();
    rig.create(udf, rig.timer).open();
    rig.stream = rig.dispatcher.streams.get(0);
    return rig;
  }

  static SessionRig opened() {
    return opened(udf());
  }

  static SessionRig streaming() {
    SessionRig rig = opened();
    rig.stream.initialized();
    return rig;
  }

  /** A session that has sent Finish, with a pull waiting for the answer. */
  Background<Optional<ByteBuffer>> finishing() {
    Background<Optional<ByteBuffer>> pull = pulling(InputSource.empty());
    await().until(() -> stream.transcript().endsWith("Finish"));
    return pull;
  }

  Session create(Udf.Builder udf, Timer clock) {
    session = new Session(udf.build(), WorkerScope.DEFAULT, LIMITS, this, clock);
    return session;
  }

  Background<Optional<ByteBuffer>> pulling(InputSource input) {
    return Background.call(() -> session.pull(input)).awaitBlocked();
  }

  /** Pulls what must already be waiting. */
  String pullText() {
    return text(session.pull(NOT_YET).orElseThrow());
  }

  /** Pulls from a session that must already have failed. */
  UdfException pullFailure() {
    assertThat(session.outcome()).isPresent();
    return catchThrowableOfType(UdfException.class, () -> session.pull(NOT_YET));
  }

  static String text(ByteBuffer bytes) {
    return UTF_8.decode(bytes.duplicate()).toString();
  }

  static InputBatch batch(String text) {
    return InputBatch.of(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  /** Closes the session, and checks that all was given back exactly once. */
  void assertEnded(WorkerStream.Ending ending) {
    assertThat(stream.endings).containsExactly(ending);
    session.close();
    assertThat(stream.endings).hasSize(1);
    assertThat(releases).hasValue(1);
    assertThat(stream.buffersOut).hasValue(0);
    assertThat(stream.breaches).isEmpty();
    assertThat(timer.pending()).isEmpty();
  }

  @Override
  public CompletableFuture<WorkerDispatcher> dispatcher() {
    return CompletableFuture.completedFuture(dispatcher);
  }

  @Override
  public DispatcherInfo info() {
    return new Info(FakeFactory.describe("fake", "1.0.0", 0, "(a=b)"), null, "");
  }

  @Override
  public TrafficMeter meter() {
    return new TrafficMeter();
  }

  @Override
  public void release(Outcome outcome) {
    releases.incrementAndGet();
  }
}
