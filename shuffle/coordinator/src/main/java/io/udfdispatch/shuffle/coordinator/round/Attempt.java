package io.udfdispatch.shuffle.coordinator.round;

import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.Messages;
import io.udfdispatch.shuffle.coordinator.wire.Rpc;
import io.udfdispatch.shuffle.coordinator.wire.RpcRefusal;
import io.udfdispatch.support.Words;
import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.List;

/** One request on a connection of its own. It has no time-out: closing it ends every wait. */
final class Attempt {
  private final Socket socket = new Socket(Proxy.NO_PROXY);

  /**
   * Blocks until the answer is there.
   *
   * @param sending is told just before the request leaves
   */
  List<MergeStatus> ask(Merger merger, Plan plan, Runnable sending) throws IOException, RpcRefusal {
    try (socket) {
      Rpc rpc = Rpc.connect(socket, merger, plan.merge().appId(), plan.options().secret());
      sending.run();
      byte[] answer = rpc.call(Messages.encodeFinalize(plan.merge()));
      return checked(Messages.decodeStatuses(plan.merge(), answer), plan.maps());
    }
  }

  private static List<MergeStatus> checked(List<MergeStatus> statuses, int maps) {
    for (MergeStatus status : statuses) {
      int last = Bitmap.of(status.maps()).last();
      if (last >= maps) {
        throw new MergeException(
            MergeException.Kind.PROTOCOL,
            "The answer has map %s for reducer %s, but the shuffle has %s."
                .formatted(last, status.reduceId(), Words.count(maps, "map")));
      }
    }
    return statuses;
  }

  String describe(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "The host's name is unknown";
    }
    return (socket.isConnected() ? "The connection broke: " : "Cannot connect: ")
        + failure.getMessage();
  }

  void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // Nobody waits for this attempt any more.
    }
  }
}
