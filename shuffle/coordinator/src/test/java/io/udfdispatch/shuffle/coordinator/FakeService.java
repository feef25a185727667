package io.udfdispatch.shuffle.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Statuses;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A socket on which a test plays the service, one request at a time. */
final class FakeService implements AutoCloseable {
  static final ShuffleMerge MERGE = ShuffleMerge.of("app", 0);
  private static final int PATIENCE_MILLIS = 60_000;

  record Request(Socket socket, long id) {
    void answer(MergeStatus... statuses) throws IOException {
      reply(4, Statuses.encode(MERGE, List.of(statuses)));
    }

    void refuse(String text) throws IOException {
      reply(5, text.getBytes(UTF_8));
    }

    void reply(int type, byte[] body) throws IOException {
      ByteBuffer frame = ByteBuffer.allocate(21 + body.length);
      frame.putLong(frame.capacity()).put((byte) type).putLong(id).putInt(body.length).put(body);
      send(frame.array());
    }

    void send(byte[] bytes) throws IOException {
      socket.getOutputStream().write(bytes);
    }

    /** Waits for that. */
    boolean isHungUpOn() throws IOException {
      return socket.getInputStream().read() < 0;
    }
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new ArrayList<>();

  FakeService() throws IOException {
    listener.setSoTimeout(PATIENCE_MILLIS);
  }

  Merger merger() {
    return new Merger("127.0.0.1", listener.getLocalPort());
  }

  Request next() throws IOException {
    Socket socket = listener.accept();
    sockets.add(socket);
    socket.setSoTimeout(PATIENCE_MILLIS);
    DataInputStream in = new DataInputStream(socket.getInputStream());
    in.skipNBytes(Long.BYTES + 1);
    long id = in.readLong();
    in.skipNBytes(in.readInt());
    return new Request(socket, id);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
