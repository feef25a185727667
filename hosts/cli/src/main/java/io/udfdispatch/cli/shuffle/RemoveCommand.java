package io.udfdispatch.cli.shuffle;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.wire.Messages;
import io.udfdispatch.shuffle.coordinator.wire.Rpc;
import io.udfdispatch.shuffle.coordinator.wire.RpcRefusal;
import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code udf shuffle remove}. */
@Command(
    name = "remove",
    description =
        "Tells our shuffle services that an application has finished. They delete its files.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:every service agreed", "1:a service failed", "2:wrong usage"})
final class RemoveCommand implements Runnable {
  @Mixin ShuffleOptions target = new ShuffleOptions();

  @Override
  public void run() {
    MergeOptions options = target.mergeOptions();
    List<String> failures = new ArrayList<>();
    for (Merger merger : target.mergers()) {
      try {
        ask(merger, options);
        System.out.println(merger + " is removing " + target.application + ".");
      } catch (IOException e) {
        failures.add(merger + " did not answer: " + e);
      } catch (RpcRefusal | MergeException e) {
        failures.add(merger + " did not remove it: " + e.getMessage());
      }
    }
    if (!failures.isEmpty()) {
      throw Failure.ofExecution(String.join("\n", failures));
    }
  }

  private void ask(Merger merger, MergeOptions options) throws IOException, RpcRefusal {
    int millis = (int) Math.min(options.answerTime().toMillis(), Integer.MAX_VALUE);
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.setSoTimeout(millis);
      Rpc rpc = Rpc.connect(socket, merger, target.application, options.secret());
      rpc.call(Messages.encodeRemoval(target.application));
    }
  }
}
