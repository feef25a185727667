package io.udfdispatch.worker.stdio;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.InvalidProtocolBufferException;
import io.udfdispatch.frames.Frame;
import io.udfdispatch.frames.FrameException;
import io.udfdispatch.frames.FrameKind;
import io.udfdispatch.frames.FrameReader;
import io.udfdispatch.frames.FrameReader.Header;
import io.udfdispatch.frames.SpareArrays;
import io.udfdispatch.worker.protocol.Session;
import io.udfdispatch.worker.protocol.Worker;
import io.udfdispatch.worker.run.ReceivedData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.udf.worker.UdfRequest;
import org.apache.spark.udf.worker.WorkerRequest;
import org.apache.spark.udf.worker.WorkerResponse;
import org.jspecify.annotations.Nullable;

/** Hands each of the host's frames to its session, or to the worker. Never waits for a function. */
final class Requests {
  private record Call(FrameLink link, Session session) {}

  private final Worker worker;
  private final FrameReader frames;
  private final Output out;
  private final Optional<SharedMemory> memory;
  private final Map<Integer, Call> calls = new ConcurrentHashMap<>();
  private final SpareArrays arrays = new SpareArrays();

  /** Streams that have not written their END, and Manage calls that have not been answered. */
  private final Set<Object> unfinished = new HashSet<>();

  Requests(Worker worker, FrameReader frames, Output out, Optional<SharedMemory> memory) {
    this.worker = worker;
    this.frames = frames;
    this.out = out;
    this.memory = memory;
  }

  /** Returns when stdin ends. However it ends, the open streams are dropped. */
  void serve() throws IOException {
    try {
      for (Optional<Header> next = frames.next(); next.isPresent(); next = frames.next()) {
        receive(next.get());
      }
    } finally {
      calls.keySet().forEach(this::reset);
    }
  }

  /** Waits until every answer that is owed has been written. */
  synchronized void drain(Duration limit) throws InterruptedException {
    long end = System.nanoTime() + limit.toNanos();
    while (!unfinished.isEmpty() && end - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }

  private void receive(Header head) throws IOException {
    Call call = calls.get(head.stream());
    switch (head.kind()) {
      case HELLO -> throw new FrameException("sent a second HELLO");
      case OPEN -> open(head.stream());
      case RESET -> reset(head.stream());
      case MANAGE -> manage(frames.read(head));
      case FREE -> shared().onFree(frames.read(head).number(0));
      case SHARED -> deliver(shared().get(frames.read(head)), call);
      case MESSAGE, DATA, CREDIT, END -> {
        if (call == null) {
          frames.skip(head);
        } else {
          receive(head, call);
        }
      }
    }
  }

  private void receive(Header head, Call call) throws IOException {
    if (head.kind() == FrameKind.END) {
      call.session().onHalfClose();
    } else if (head.kind() == FrameKind.CREDIT) {
      call.link().onCredit(frames.read(head).number(0));
      call.session().onWritable();
    } else if (head.length() > call.session().longestMessage()) {
      frames.skip(head);
      call.session().onTooLarge(head.length());
    } else if (head.kind() == FrameKind.DATA) {
      ByteBuffer batch = frames.read(head, arrays).body();
      deliver(new ReceivedData(batch, arrays.returnOf(batch)), call);
    } else {
      deliverControl(frames.read(head).body(), call.session());
    }
  }

  private static void deliver(ReceivedData data, @Nullable Call call) throws FrameException {
    if (call == null) {
      data.close();
    } else {
      call.session().onData(call.link().charge(data));
    }
  }

  private static void deliverControl(ByteBuffer message, Session session) {
    try {
      UdfRequest request = UdfRequest.parseFrom(message);
      if (request.hasData()) {
        session.onUnreadable("A batch came in a MESSAGE frame, in place of a DATA frame");
      } else {
        session.onControl(request.getControl());
      }
    } catch (InvalidProtocolBufferException e) {
      session.onUnreadable("A message is not a UdfRequest: " + e.getMessage());
    }
  }

  private void open(int stream) throws FrameException {
    if (!begin(stream)) {
      throw new FrameException("opened stream " + stream + " twice");
    }
    FrameLink link = new FrameLink(stream, out, memory, () -> forget(stream));
    Call call = new Call(link, worker.open(link));
    synchronized (this) {
      // One that was refused has ended already.
      if (unfinished.contains(stream)) {
        calls.put(stream, call);
      }
    }
  }

  private void reset(int stream) {
    Call call = calls.get(stream);
    if (call != null) {
      call.link().onReset();
      call.session().onDropped();
      forget(stream);
    }
  }

  private synchronized void forget(int stream) {
    calls.remove(stream);
    finish(stream);
  }

  private void manage(Frame call) {
    begin(call);
    byte[] answer;
    try {
      answer =
          worker
              .manage(WorkerRequest.parseFrom(call.body().slice()))
              .map(WorkerResponse::toByteArray)
              .orElse(new byte[0]);
    } catch (InvalidProtocolBufferException e) {
      answer = new byte[0];
    }
    out.send(new Frame(FrameKind.MANAGE, call.stream(), ByteBuffer.wrap(answer)));
    finish(call);
  }

  private synchronized boolean begin(Object work) {
    return unfinished.add(work);
  }

  private synchronized void finish(Object work) {
    unfinished.remove(work);
    notifyAll();
  }

  private SharedMemory shared() throws FrameException {
    return memory.orElseThrow(() -> new FrameException("used shared memory that was not agreed"));
  }
}
