package io.udfdispatch.itests.remote;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import javax.net.ServerSocketFactory;

/** A server on loopback that is none of our workers. It serves one connection at a time. */
final class OtherServer implements AutoCloseable {
  private static final int PREFACE_BYTES = 24;
  private static final int HEADERS = 1;
  private static final int SETTINGS = 4;
  private static final int GOAWAY = 7;
  private static final int END_STREAM_AND_HEADERS = 5;
  private static final int ENHANCE_YOUR_CALM = 11;

  /** Its part in one connection, after which it hangs up. */
  @FunctionalInterface
  interface Script {
    void play(Socket caller) throws IOException;
  }

  private final ServerSocket listener;

  OtherServer(Script script) throws IOException {
    this(ServerSocketFactory.getDefault(), script);
  }

  OtherServer(ServerSocketFactory sockets, Script script) throws IOException {
    listener = sockets.createServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
    OnPlatform.THREADS.execute(() -> serve(script));
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  private void serve(Script script) {
    while (!listener.isClosed()) {
      try (Socket caller = listener.accept()) {
        caller.setSoTimeout(60_000);
        script.play(caller);
      } catch (IOException e) {
        // The caller has gone, or the test has closed the server.
      }
    }
  }

  /** Answers as a web server that knows no HTTP/2. */
  static void badRequest(Socket caller) throws IOException {
    if (caller.getInputStream().read() >= 0) {
      endWith(caller, "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n".getBytes(US_ASCII));
    }
  }

  /** Drops the first call as a gRPC server does after its third unwelcome ping. */
  static Script tooManyPings() {
    byte[] reason = "too_many_pings".getBytes(US_ASCII);
    return answering(
        stream -> {
          ByteBuffer body = ByteBuffer.allocate(8 + reason.length);
          return frame(
              GOAWAY, 0, 0, body.putInt(stream).putInt(ENHANCE_YOUR_CALM).put(reason).array());
        });
  }

  /** Ends the first call with these names and values, each shorter than 127 bytes. */
  static Script headers(String... texts) {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    for (int i = 0; i < texts.length; i++) {
      if (i % 2 == 0) {
        // HPACK's literal with a new name.
        block.write(0);
      }
      block.write(texts[i].length());
      block.writeBytes(texts[i].getBytes(US_ASCII));
    }
    return answering(stream -> frame(HEADERS, END_STREAM_AND_HEADERS, stream, block.toByteArray()));
  }

  /** Speaks HTTP/2 up to the first call, whose stream is then answered. */
  private static Script answering(IntFunction<byte[]> answer) {
    return caller -> {
      DataInputStream frames = new DataInputStream(caller.getInputStream());
      frames.skipNBytes(PREFACE_BYTES);
      caller.getOutputStream().write(frame(SETTINGS, 0, 0, new byte[0]));
      while (true) {
        int lengthAndType = frames.readInt();
        frames.skipNBytes(1);
        int stream = frames.readInt();
        frames.skipNBytes(lengthAndType >>> 8);
        if ((lengthAndType & 0xFF) == HEADERS) {
          endWith(caller, answer.apply(stream));
          return;
        }
      }
    };
  }

  private static byte[] frame(int type, int flags, int stream, byte[] body) {
    return ByteBuffer.allocate(9 + body.length)
        .putInt((body.length << 8) | type)
        .put((byte) flags)
        .putInt(stream)
        .put(body)
        .array();
  }

  /** Closing with input unread would reset the connection, and could lose the answer. */
  private static void endWith(Socket caller, byte[] answer) throws IOException {
    caller.getOutputStream().write(answer);
    caller.shutdownOutput();
    caller.getInputStream().transferTo(OutputStream.nullOutputStream());
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
