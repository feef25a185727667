package io.udfdispatch.itests.shuffle;

import io.udfdispatch.fixtures.Background;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** A bad network in front of a service. */
final class Proxy implements Service {
  enum Fault {
    /** The first connection is closed when its reply comes. */
    CUTS_FIRST_REPLY,
    /** The first connection stays open, and its reply never arrives. */
    SWALLOWS_FIRST_REPLY,
    /** No reply passes until {@link Proxy#release}. */
    HOLDS_REPLIES
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final CountDownLatch released = new CountDownLatch(1);
  private final Fault fault;
  private volatile int lostReplies;

  Proxy(Service target, Fault fault) throws IOException {
    this.fault = fault;
    int port = target.port();
    Background.call(() -> accept(port));
  }

  private boolean accept(int port) throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      Socket service = new Socket(InetAddress.getLoopbackAddress(), port);
      boolean first = sockets.isEmpty();
      sockets.addAll(List.of(client, service));
      Background.call(() -> client.getInputStream().transferTo(service.getOutputStream()));
      Background.call(() -> reply(service, client, first));
    }
    return true;
  }

  private long reply(Socket service, Socket client, boolean first) throws Exception {
    if (fault == Fault.HOLDS_REPLIES || !first) {
      released.await();
    } else {
      lostReplies = service.getInputStream().read() < 0 ? 0 : 1;
      // Only now may a retry be answered, which would end the first attempt.
      release();
      if (fault == Fault.CUTS_FIRST_REPLY) {
        client.close();
      }
      return 0;
    }
    return service.getInputStream().transferTo(client.getOutputStream());
  }

  int lostReplies() {
    return lostReplies;
  }

  void release() {
    released.countDown();
  }

  @Override
  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() {
    release();
    try (listener) {
      for (Socket socket : sockets) {
        socket.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
