package io.udfdispatch.benchmarks.baseline;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.udfdispatch.benchmarks.echo.Batch;
import io.udfdispatch.benchmarks.echo.Echo;
import io.udfdispatch.benchmarks.measure.ChildProcess;
import io.udfdispatch.support.Deadline;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * The ceiling for any transport: a copy into shared memory, a copy back, and a word down a pipe for
 * each. It has no protocol and no Arrow, and its few slots stay in the processor's cache.
 */
public final class BareMemory implements Echo, AutoCloseable {
  private static final int SLOTS = 4;
  private static final int SLOT_BYTES = 2 << 20;
  private static final int HALF = SLOTS * SLOT_BYTES;

  private final ByteBuffer memory;
  private final ChildProcess mirror;

  /** The command runs {@link #main}. */
  public BareMemory(ProcessBuilder command, Path file) throws IOException {
    memory = map(file);
    command.command().add(file.toString());
    mirror = new ChildProcess(command.redirectError(ProcessBuilder.Redirect.INHERIT));
  }

  /** The other end. Takes the file's path, and ends when its stdin does. */
  public static void main(String[] arguments) throws IOException {
    ByteBuffer memory = map(Path.of(arguments[0]));
    DataInputStream in = new DataInputStream(System.in);
    DataOutputStream out = new DataOutputStream(System.out);
    try {
      while (true) {
        int offset = in.readInt();
        int size = in.readInt();
        memory.put(HALF + offset, memory, offset, size);
        out.writeInt(size);
        out.flush();
      }
    } catch (EOFException ended) {
      // The benchmark is over.
    }
  }

  @Override
  public long stream(Batch batch, Deadline end) throws IOException {
    return run(batch, end, SLOTS);
  }

  @Override
  public long sendOneAtATime(Batch batch, Deadline end) throws IOException {
    return run(batch, end, 1);
  }

  private long run(Batch batch, Deadline end, int inFlight) throws IOException {
    DataInputStream in = new DataInputStream(mirror.process().getInputStream());
    DataOutputStream out = new DataOutputStream(mirror.process().getOutputStream());
    long sent = 0;
    long received = 0;
    do {
      while (sent - received < inFlight && (sent == 0 || !end.hasPassed())) {
        ByteBuffer message = batch.message(sent);
        int offset = offset(sent++);
        memory.put(offset, message, 0, message.limit());
        out.writeInt(offset);
        out.writeInt(message.limit());
        out.flush();
      }
      if (received < sent) {
        batch.check(memory.slice(HALF + offset(received), in.readInt()), received++);
      }
    } while (received < sent || !end.hasPassed());
    return received;
  }

  private static int offset(long number) {
    return (int) (number % SLOTS) * SLOT_BYTES;
  }

  private static ByteBuffer map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, 2L * HALF);
    }
  }

  @Override
  public void close() {
    mirror.close();
  }
}
