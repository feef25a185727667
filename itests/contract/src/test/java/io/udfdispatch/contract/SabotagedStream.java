package io.udfdispatch.contract;

import io.udfdispatch.spi.BatchBuffer;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.ForwardingListener;
import io.udfdispatch.spi.ForwardingStream;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.nio.ByteBuffer;

/** Stands between the manager and a sound stream, and passes on all but its defect. */
final class SabotagedStream implements ForwardingStream {
  private static final ByteBuffer ONLY_BUFFER = ByteBuffer.allocate(1 << 20);

  private final Defect defect;
  private final StreamListener manager;
  private volatile WorkerStream sound;
  private int batchesSent;

  SabotagedStream(Defect defect, StreamListener manager) {
    this.defect = defect;
    this.manager = manager;
  }

  WorkerStream open(WorkerDispatcher dispatcher, StreamOptions options) {
    sound = dispatcher.open(options, new Listener());
    return this;
  }

  @Override
  public WorkerStream delegate() {
    return sound;
  }

  @Override
  public void send(EngineEvent event) {
    if (event instanceof EngineEvent.Data data) {
      int size = data.batch().bytes().remaining();
      boolean drops = defect == Defect.DROPS_A_BATCH && ++batchesSent == 500;
      if (!drops) {
        sound.send(event);
      }
      if (drops || defect == Defect.REPORTS_SENT_EARLY) {
        manager.onSent(size);
      }
    } else if (defect != Defect.SWALLOWS_CANCEL || !(event instanceof EngineEvent.Cancel)) {
      sound.send(event);
    }
  }

  private final class Listener implements ForwardingListener {
    @Override
    public StreamListener delegate() {
      return manager;
    }

    @Override
    public void onEvent(WorkerEvent event) {
      if (event instanceof WorkerEvent.Data data && defect == Defect.REUSES_ITS_BUFFER) {
        ByteBuffer copy = ONLY_BUFFER.duplicate().put(data.batch().bytes().slice()).flip();
        data.batch().release();
        manager.onEvent(new WorkerEvent.Data(BatchBuffer.of(copy)));
      } else if (event instanceof WorkerEvent.Data data && defect == Defect.READS_AHEAD) {
        // As a queue without a limit would, but for the memory.
        data.batch().release();
        sound.request();
      } else {
        manager.onEvent(event);
      }
    }

    @Override
    public void onSent(int bytes) {
      if (defect != Defect.REPORTS_SENT_EARLY) {
        manager.onSent(bytes);
      }
    }
  }
}
