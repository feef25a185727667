package io.udfdispatch.conformance.stdio;

import io.udfdispatch.conformance.process.WireConnection;
import io.udfdispatch.conformance.wire.Wire;
import io.udfdispatch.supervisor.StandardStreams;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The pipes to one worker, and a thread for each. */
public final class StdioConnection extends WireConnection {
  private final StandardStreams pipes;
  private final Threads threads;
  private final FrameQueue outgoing = new FrameQueue();
  private final StdioWire wire;

  StdioConnection(StandardStreams pipes, Path memory, Threads threads) {
    this.pipes = pipes;
    this.threads = threads;
    wire = new StdioWire(outgoing, new OfferedMemory(memory));
  }

  @Override
  public String address() {
    return "stdio";
  }

  /** Completes at once: the rules send HELLO themselves, and check its answer. */
  @Override
  public CompletionStage<?> connect() {
    OutputStream stdin = pipes.stdin();
    InputStream stdout = pipes.stdout();
    threads.start("stdin", () -> outgoing.writeTo(stdin));
    threads.start("stdout", () -> read(stdout));
    return CompletableFuture.completedFuture(wire);
  }

  private void read(InputStream stdout) {
    try (stdout) {
      wire.read(new FrameInput(stdout));
      // A host always reads, even after a fault.
      stdout.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      // The wire has ended already.
    }
  }

  @Override
  public Wire wire() {
    return wire;
  }

  @Override
  public void close() {
    try {
      wire.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
