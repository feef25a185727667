package io.udfdispatch.cli.shuffle;

import io.udfdispatch.cli.failure.Failure;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeOptions;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.wire.Connections;
import io.udfdispatch.shuffle.coordinator.wire.Messages;
import io.udfdispatch.shuffle.coordinator.wire.Rpc;
import io.udfdispatch.shuffle.coordinator.wire.RpcRefusal;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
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
final class RemoveCommand implements Callable<Integer> {
  @Mixin ShuffleOptions target = new ShuffleOptions();

  private final PrintWriter out;

  RemoveCommand(PrintWriter out) {
    this.out = out;
  }

  @Override
  public Integer call() {
    MergeOptions options = target.mergeOptions();
    List<String> failures = new ArrayList<>();
    for (Merger merger : target.mergers()) {
      try {
        ask(merger, options);
        out.println(merger + " is removing " + target.application + ".");
      } catch (IOException e) {
        failures.add(merger + " did not answer: " + e);
      } catch (RpcRefusal | MergeException e) {
        failures.add(merger + " did not remove it: " + e.getMessage());
      }
    }
    if (!failures.isEmpty()) {
      throw Failure.ofWorker(String.join("\n", failures));
    }
    return 0;
  }

  private void ask(Merger merger, MergeOptions options) throws IOException, RpcRefusal {
    int millis = (int) Math.min(options.answerTime().toMillis(), Integer.MAX_VALUE);
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.setSoTimeout(millis);
      Rpc rpc = Connections.open(socket, merger, target.application, options.secret());
      rpc.call(Messages.encodeRemoval(target.application));
    }
  }
}
