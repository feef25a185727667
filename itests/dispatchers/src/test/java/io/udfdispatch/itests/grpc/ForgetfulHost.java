package io.udfdispatch.itests.grpc;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.InputBatch;
import io.udfdispatch.api.InputSource;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.itests.grpc.worker.Journal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An application that echoes a batch over each kind of connection, says how it got there, and ends
 * with its sessions and its platform still open. Its argument is a journal's file.
 */
public final class ForgetfulHost {
  /** Otherwise a garbage collection would end the sessions before the platform does. */
  static final List<WorkerSession> OPEN = new ArrayList<>();

  private ForgetfulHost() {}

  public static void main(String[] arguments) {
    echo(
        Platform.builder().set("drainTimeMillis", 0).start().manager(),
        new Journal(Path.of(arguments[0])));
  }

  static void echo(DispatcherManager manager, Journal journal) {
    for (WorkerSpecification.Connection connection : WorkerSpecification.Connection.values()) {
      WorkerSession session =
          manager.open(
              Scripts.worker(journal).connection(connection).build(),
              WorkerScope.DEFAULT,
              Scripts.udf("init echo").build());
      OPEN.add(session);
      InputSource request = InputSource.request(InputBatch.of(Scripts.batch(0, Scripts.MIB)));
      Scripts.assertIntact(session.pull(request).orElseThrow(), 0, Scripts.MIB);
      System.out.println(session.dispatcher().description());
    }
  }
}
