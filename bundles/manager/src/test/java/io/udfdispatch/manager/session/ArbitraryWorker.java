package io.udfdispatch.manager.session;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.manager.fakes.FakeStream;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.WorkerEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * Plays a seeded script on a stream. Each step is what the protocol calls for, or, at a rate that
 * the seed picks, anything at all. The script may also just stop.
 */
final class ArbitraryWorker implements Runnable {
  private enum Step {
    INITIALIZED,
    INIT_FAILED,
    DATA,
    FAILED,
    FINISHED,
    CANCELLED,
    END,
    BREAK,
    WAIT
  }

  /** The steps so far, as initials: Initialized, Data, Finished, and ? for any other. */
  final StringBuilder played = new StringBuilder();

  final List<String> output = new ArrayList<>();
  private final FakeStream stream;
  private final Random random;
  private final double wildness;
  private int acknowledged;

  ArbitraryWorker(FakeStream stream, long seed) {
    this.stream = stream;
    random = new Random(seed);
    wildness = new double[] {0, 0.02, 0.2, 1}[random.nextInt(4)];
  }

  @Override
  public void run() {
    int steps = random.nextInt(8) == 0 ? random.nextInt(6) : Integer.MAX_VALUE;
    int afterClose = 3;
    while (steps > 0 && (stream.endings.isEmpty() || afterClose-- > 0)) {
      acknowledge();
      Step proper = properStep();
      if (proper == Step.WAIT) {
        Thread.yield();
      } else {
        steps--;
        boolean wild = random.nextDouble() < wildness;
        play(wild ? Step.values()[random.nextInt(Step.values().length)] : proper);
      }
    }
  }

  private void acknowledge() {
    while (acknowledged < stream.sent.size()) {
      EngineEvent event = stream.sent.get(acknowledged++);
      if (event instanceof EngineEvent.PayloadChunk chunk) {
        stream.listener.onSent(chunk.bytes().remaining());
      } else if (event instanceof EngineEvent.Data data) {
        stream.listener.onSent(data.batch().bytes().remaining());
      }
    }
  }

  private Step properStep() {
    List<EngineEvent> sent = List.copyOf(stream.sent);
    EngineEvent last = sent.isEmpty() ? null : sent.get(sent.size() - 1);
    if (last instanceof EngineEvent.Cancel || !stream.endings.isEmpty()) {
      return Step.CANCELLED;
    }
    if (played.isEmpty()) {
      boolean whole =
          (last instanceof EngineEvent.Init init && !init.chunked())
              || (last instanceof EngineEvent.PayloadChunk chunk && chunk.last());
      return whole ? Step.INITIALIZED : Step.WAIT;
    }
    if (output.size() < 12 && stream.requests.get() > 0 && random.nextInt(3) > 0) {
      return Step.DATA;
    }
    return last instanceof EngineEvent.Finish ? Step.FINISHED : Step.WAIT;
  }

  private void play(Step step) {
    UdfException error = UdfException.of(Kind.FUNCTION, "scripted");
    switch (step) {
      case INITIALIZED -> stream.initialized();
      case INIT_FAILED ->
          stream.listener.onEvent(
              new WorkerEvent.Initialized(Optional.empty(), Optional.of(error)));
      case DATA -> {
        String text = output.size() + ".".repeat(random.nextInt(3000));
        if (played.indexOf("F") < 0) {
          output.add(text);
        }
        stream.data(text);
      }
      case FAILED -> stream.failed("scripted");
      case FINISHED -> stream.finished();
      case CANCELLED -> stream.cancelled();
      case END -> stream.listener.onEnd();
      case BREAK -> stream.listener.onFailure(UdfException.of(Kind.TRANSPORT, "scripted"));
      case WAIT -> {
        return;
      }
    }
    boolean regular = step == Step.INITIALIZED || step == Step.DATA || step == Step.FINISHED;
    played.append(regular ? step.name().charAt(0) : '?');
  }
}
