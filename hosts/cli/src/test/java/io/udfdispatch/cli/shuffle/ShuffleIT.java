package io.udfdispatch.cli.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.cli.Terminal;
import io.udfdispatch.cli.TerminalCase;
import io.udfdispatch.shuffle.coordinator.wire.Authentication;
import io.udfdispatch.shuffle.coordinator.wire.Rpc;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShuffleIT extends TerminalCase {
  private static final Pattern LISTENS = Pattern.compile("listens on 127.0.0.1:(\\d+)");

  private Process service;

  @AfterEach
  void endWhatAFailureHasLeft() {
    if (service != null) {
      service.destroyForcibly();
    }
  }

  @Test
  void finalizeShowsWhatServeHasMergedAsOftenAsItIsAsked(@TempDir Path root) throws Exception {
    Terminal server = new Terminal(root);
    String secret = terminal.write("secret.txt", "hush\n").toString();
    Path merged = Files.createDirectories(server.folder.resolve("merge_manager/00"));
    service =
        server
            .command("shuffle", "serve", "--port=0", "--directory=.", "--secret-file", secret)
            .start();
    await()
        .atMost(Duration.ofSeconds(90))
        .until(() -> LISTENS.matcher(server.errorsSoFar()).find());
    Matcher listens = LISTENS.matcher(server.errorsSoFar());
    assertThat(listens.find()).isTrue();
    String address = "127.0.0.1:" + listens.group(1);
    registerAndPush(Integer.parseInt(listens.group(1)), server.folder);
    String finalize = "shuffle finalize " + address + " --app app --shuffle 0 --maps 3";

    call(finalize).failed(1, "1 of 1 service failed", "requires Spark's authentication");
    assertThat(call(finalize + " --secret-file secret.txt").succeeded().out())
        .containsPattern("SERVICE +REDUCER +BYTES +BLOCKS +MAPS +UNMERGED")
        .containsPattern(address + " +7 +5 +1 +1 +0,2");
    assertThat(call(finalize + " --secret-file secret.txt --json").succeeded().out())
        .isEqualToIgnoringWhitespace(
            """
            {"app":"app","attempt":-1,"shuffle":0,"merge":0,"answers":[{"service":"%s",
             "statuses":[{"reducer":7,"bytes":5,"maps":[1],"unmerged":[0,2]}]}],"failures":[]}
            """
                .formatted(address));

    Terminal.Result mistyped =
        call(finalize.replace("maps 3", "maps 1") + " --secret-file secret.txt");
    mistyped.failed(1, "--maps is 1, but map 1 was merged");
    assertThat(mistyped.out()).containsPattern(address + " +7 +5");

    String remove = "shuffle remove " + address + " --app app";
    call(remove).failed(1, "requires Spark's authentication");
    assertThat(merged).isNotEmptyDirectory();
    call(remove + " --secret-file secret.txt").succeeded();
    await().until(() -> Files.notExists(server.folder.resolve("blocks")));
    assertThat(merged).isEmptyDirectory();
    call(remove + " --secret-file secret.txt").failed(1, "app is not known here");

    service.destroy();
    assertThat(server.finish(service).succeeded().err())
        .contains("Stopped.")
        .doesNotContain("hush", "Log4j");

    Terminal.Result unreachable = call(finalize + " --json");
    unreachable.failed(1, address + " (unreachable) Cannot connect");
    assertThat(unreachable.out()).contains("\"answers\":[]", "\"kind\":\"UNREACHABLE\"");
  }

  @Test
  void wrongUsageIsRefused() throws Exception {
    call("shuffle").failed(2, "Missing required subcommand");
    call("shuffle finalize nowhere --app a --shuffle 0").failed(2, "is not HOST:PORT");
    run("shuffle serve --port 0 --address 0.0.0.0").failed(2, "requires Spark's authentication");
    run("shuffle serve --port 0 --secret-file none").failed(2, "none does not exist");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      run("shuffle serve --port " + taken.getLocalPort()).failed(2, "cannot be listened on");
    }
  }

  private Terminal.Result run(String words) throws Exception {
    return terminal.run(words.split(" "));
  }

  private Terminal.Result call(String words) throws IOException {
    return terminal.call(words.split(" "));
  }

  /** As an executor: five bytes from map 1 to reducer 7. */
  private static void registerAndPush(int port, Path folder) throws Exception {
    String blocks = Files.createDirectory(folder.resolve("blocks")).toString();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(60_000);
      Rpc rpc = new Rpc(socket.getInputStream(), socket.getOutputStream());
      Authentication.perform(rpc, "app", "hush");
      rpc.call(message(2, "app", "1", 1, blocks, 1, "sort:{\"mergeDir\":\"merge_manager\"}"));

      byte[] header = message(12, "app", -1, 0, 0, 1, 7, 0);
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      out.writeLong(29L + header.length);
      out.write(message(10, 0, 99, header.length));
      out.write(header);
      out.writeLong(5);
      out.writeBytes("block");
      DataInputStream in = new DataInputStream(socket.getInputStream());
      in.skipNBytes(in.readLong() - Long.BYTES);

      // Spark's own code logs this one.
      assertThatThrownBy(() -> rpc.call(message(10, "app", 1, "2")))
          .hasMessageContaining("Executor is not registered");
    }
  }

  private static byte[] message(int type, Object... fields) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(type);
    for (Object field : fields) {
      if (field instanceof String text) {
        out.writeInt(text.getBytes(UTF_8).length);
        out.write(text.getBytes(UTF_8));
      } else {
        out.writeInt((Integer) field);
      }
    }
    return bytes.toByteArray();
  }
}
