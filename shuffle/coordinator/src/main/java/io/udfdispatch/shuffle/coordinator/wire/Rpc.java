package io.udfdispatch.shuffle.coordinator.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.support.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * One request at a time on a pair of streams. A frame is its own length as an i64, a type, the
 * request's id as an i64, and a body after its length as an i32. Not thread-safe.
 */
public final class Rpc {
  private static final int MOST_BYTES = 128 << 20;
  private static final int HEADER_BYTES = Long.BYTES + 1 + Long.BYTES + Integer.BYTES;
  private static final byte REQUEST = 3;
  private static final byte RESPONSE = 4;
  private static final byte FAILURE = 5;

  private final InputStream in;
  private final OutputStream out;
  private long lastId;

  public Rpc(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  /**
   * Connects, and authenticates if there is a secret. The caller closes the socket, which ends any
   * wait. Its {@link Socket#setSoTimeout time-out}, if it has one, also bounds the connecting.
   */
  public static Rpc connect(Socket socket, Merger merger, String appId, Optional<String> secret)
      throws IOException {
    socket.connect(new InetSocketAddress(merger.host(), merger.port()), socket.getSoTimeout());
    socket.setTcpNoDelay(true);
    Rpc rpc = new Rpc(socket.getInputStream(), socket.getOutputStream());
    if (secret.isPresent()) {
      Authentication.perform(rpc, appId, secret.get());
    }
    return rpc;
  }

  /**
   * Sends a request, and blocks until its response is whole or the streams are closed.
   *
   * @throws MergeException of the kind PROTOCOL, if what comes is no response to it
   */
  public byte[] call(byte[] body) throws IOException, RpcRefusal {
    long id = ++lastId;
    out.write(
        Encoder.encode(
            frame -> {
              frame.writeLong((long) HEADER_BYTES + body.length);
              frame.writeByte(REQUEST);
              frame.writeLong(id);
              Encoder.writeSized(frame, body);
            }));
    out.flush();
    return readResponse(id);
  }

  private byte[] readResponse(long id) throws IOException, RpcRefusal {
    long length = ByteBuffer.wrap(read(Long.BYTES, 0)).getLong();
    if (length < HEADER_BYTES || length > MOST_BYTES) {
      throw Messages.invalidAnswer(
          "claims to be %s bytes long, and a shuffle service's has from %s bytes to %s"
              .formatted(length, HEADER_BYTES, Words.bytes(MOST_BYTES)));
    }
    ByteBuffer header = ByteBuffer.wrap(read(HEADER_BYTES - Long.BYTES, Long.BYTES));
    byte type = header.get();
    long answered = header.getLong();
    int bodyBytes = header.getInt();
    if (type != RESPONSE && type != FAILURE) {
      throw Messages.invalidAnswer("is a frame of type " + type + ", which is no RPC response");
    }
    if (bodyBytes != length - HEADER_BYTES) {
      throw Messages.invalidAnswer("has a body of " + bodyBytes + " bytes in a frame of " + length);
    }
    // A service that refuses the whole connection knows no request's id.
    if (type == RESPONSE && answered != id) {
      throw Messages.invalidAnswer("is to request " + answered + ", and not to " + id);
    }
    byte[] body = read(bodyBytes, HEADER_BYTES);
    if (type == FAILURE) {
      throw new RpcRefusal(new String(body, UTF_8));
    }
    return body;
  }

  /** Takes memory as the bytes arrive. */
  private byte[] read(int count, int before) throws IOException {
    byte[] bytes = in.readNBytes(count);
    int arrived = before + bytes.length;
    if (bytes.length < count) {
      throw new EOFException(
          arrived == 0
              ? "it was closed with no answer"
              : "it was closed " + Words.count(arrived, "byte") + " into the answer");
    }
    return bytes;
  }
}
