package io.udfdispatch.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Channel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.udf.worker.ShutdownRequest;
import org.apache.spark.udf.worker.WorkerRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The worker as an operator starts it. Its TLS and its signals are tested with grpc-remote. */
class ServingIT {
  @TempDir Path folder;

  private WorkerProcess launch(String line) throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "secret\n");
    String[] arguments =
        Stream.of(line.split(" "))
            .map(word -> word.replace("TOKEN", "" + token).replace("FOLDER", "" + folder))
            .toArray(String[]::new);
    return new WorkerProcess(folder, List.of(), "", arguments);
  }

  @Test
  void shutdownIsRefusedAndTheWorkerServesOn() throws Exception {
    try (WorkerProcess worker = launch("--listen unix:FOLDER/w.sock --token-file TOKEN")) {
      Channel channel = ProcessIT.authorized(worker.channel(), "Bearer secret");
      var request = WorkerRequest.newBuilder().setShutdown(ShutdownRequest.newBuilder());

      assertThatThrownBy(() -> WorkerProcess.manage(channel, request))
          .hasMessageContaining("PERMISSION_DENIED");

      new Call(channel).send(Functions.identity()).expectAccepted();
      assertThat(WorkerProcess.heartbeat(channel).getMetricsMap()).containsEntry("sessions", "1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--listen 192.0.2.1:1 --token-file TOKEN, needs mutual TLS",
    "--listen 127.0.0.1:0, callers must prove who they are",
    "--listen 127.0.0.1:0 --key TOKEN, mutual TLS needs all of",
    "--listen 127.0.0.1:0 --certificate FOLDER/absent --key TOKEN --client-ca TOKEN, --certificate must name",
    "--listen 8080 --token-file TOKEN, --listen must be HOST:PORT",
    "--listen 127.0.0.1:0 --token-file FOLDER/absent, --token-file must name",
    "--listen 127.0.0.1:0 --token-file TOKEN --grace-seconds soon, --grace-seconds must be"
  })
  void unsafeOrWrongFlagsGetOneLineAndExitCodeTwo(String line, String message) throws Exception {
    try (WorkerProcess worker = launch(line)) {
      assertThat(worker.exitCode()).isEqualTo(2);
      assertThat(worker.output()).hasLineCount(1).contains(message);
    }
  }
}
