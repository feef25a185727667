package io.udfdispatch.itests.shuffle;

import static io.udfdispatch.fixtures.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.fixtures.Fuzz;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import io.udfdispatch.shuffle.coordinator.wire.Authentication;
import io.udfdispatch.shuffle.coordinator.wire.Bitmap;
import io.udfdispatch.shuffle.coordinator.wire.Messages;
import io.udfdispatch.shuffle.coordinator.wire.ReducerStatus;
import io.udfdispatch.shuffle.coordinator.wire.Rpc;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Our service gives a reason for each bad message, and serves on. */
class BadMessagesIT extends ShuffleCase {
  private static final String ID = "0000000000000001";
  private static final String FINALIZE = "0d000000056170702d31ffffffff0000000000000000";
  private static final String PUSH = "0c000000056170702d31ffffffff" + "00000000".repeat(4);

  @Test
  void aBrokenFrameGetsItsReasonAndEndsOnlyItsConnection() throws Exception {
    Service service = ours();
    SparkClient spark = executor(service);
    List<MergeStatus> pushed = spark.pushSample();
    String newBlock = PUSH.substring(0, PUSH.length() - 16) + "00000009" + "00000000" + "00000000";
    Map<String, String> reasons =
        Map.of(
            "000000007fffffff03",
            "claims to be 2147483647 bytes long",
            "ffffffffffffffff",
            "claims to be -1 bytes long",
            hex("GET / HTTP/1.1\r\n\r\n"),
            "and must have from 9 bytes to 16 MiB",
            frame("2a"),
            "no frame of type 42",
            frame("03"),
            "The RpcRequest message ends before its last field",
            frame("06" + "7fffffff"),
            "has a field of length 2147483647, with 0 bytes left",
            rpc(FINALIZE).substring(0, 60),
            "The connection ended, 30 bytes into a frame",
            upload(newBlock, 1L << 40),
            "and the limit is 64 MiB",
            upload(newBlock, 10) + "0102",
            "with 8 bytes of a pushed block missing");

    for (Map.Entry<String, String> bad : reasons.entrySet()) {
      Socket socket = send(service, bad.getKey());
      socket.shutdownOutput();

      assertThat(failureFrom(socket)).contains(bad.getValue());
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(spark.finalizeMerge(0, 0)).isEqualTo(pushed);
    assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo("abcde");
  }

  @Test
  void aBrokenRequestGetsItsReasonAndItsConnectionServesOn() throws Exception {
    Service service = ours();
    List<MergeStatus> pushed = executor(service).pushSample();
    Rpc rpc = rpcOn(send(service, ""));

    Map.of(
            "",
            "The message is empty.",
            "63",
            "takes no request of type 99",
            "0d7fffffff",
            "The FinalizeShuffleMerge message has a field of length 2147483647",
            FINALIZE.substring(0, 30),
            "ends before its last field",
            FINALIZE + "00",
            "has 1 byte after its last field",
            FINALIZE.substring(0, 28) + "ffffffff00000000",
            "cannot be negative")
        .forEach(
            (body, reason) ->
                assertThatThrownBy(() -> rpc.call(HexFormat.of().parseHex(body)))
                    .hasMessageContaining(reason));

    assertThat(Messages.decodeStatuses(MERGE, rpc.call(Messages.encodeFinalize(MERGE))))
        .isEqualTo(pushed);
  }

  @Test
  void aPushThatIsCutOffLeavesNoTraceInItsReducersMerge() throws Exception {
    Service service = ours();
    SparkClient spark = executor(service);
    Socket socket = send(service, upload(PUSH + "00000000", 10) + "0102");
    socket.shutdownOutput();
    socket.getInputStream().readAllBytes();

    // Spark answers with a collision until it has seen the connection end.
    await().ignoreExceptions().untilAsserted(() -> spark.push(0, 0, 1, 0, "other"));
    spark.push(0, 0, 0, 0, " again");

    assertThat(spark.finalizeMerge(0, 0))
        .containsExactly(new ReducerStatus(0, Bitmap.of(0, 1), 11));
    assertThat(spark.fetchMerged(0, 0, 0)).isEqualTo("other again");
  }

  @Test
  void theSixteenthBrokenRequestEndsItsConnection() throws Exception {
    Socket socket = send(ours(), rpc("63").repeat(100));

    for (int refusal = 0; refusal < 16; refusal++) {
      assertThat(failureFrom(socket)).contains("no request of type 99");
    }
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aClientThatFallsSilentWithinAFrameIsToldSo() throws Exception {
    Service service = ours(builder -> builder.set("shuffleStallMillis", 300));

    Socket socket = send(service, rpc(FINALIZE).substring(0, 20));

    assertThat(failureFrom(socket)).isEqualTo("Nothing came for 300 ms, 10 bytes into a frame.");
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void withASecretNothingIsServedBeforeAuthenticationOrToAnotherApplication() throws Exception {
    Service service = oursWithSecret("secret");

    for (String request :
        List.of(
            rpc(FINALIZE),
            frame("00" + ID + "00000000"),
            frame("0b" + ID + sized(hex(APP)) + "00000000".repeat(3)),
            upload(PUSH + "00000000", 0))) {
      assertThat(failureFrom(send(service, request))).contains("requires Spark's authentication");
    }
    Rpc rpc = rpcOn(send(service, ""));
    Authentication.perform(rpc, "other", "secret");
    assertThatThrownBy(() -> rpc.call(Messages.encodeFinalize(MERGE)))
        .hasMessageContaining("authenticated for the application \"other\", and not for app-1");
  }

  @Test
  void noDamageToARequestHangsOrStopsTheService() throws Exception {
    Service service = ours();
    executor(service);
    Random random = new Random(Long.getLong("seed", 1));
    List<String> valid = List.of(rpc(FINALIZE), upload(PUSH + "00000000", 2) + "0102");

    for (int round = 0; round < 300; round++) {
      byte[] bytes = Fuzz.mutate(HexFormat.of().parseHex(valid.get(round % 2)), random);
      try (Socket socket = send(service, HexFormat.of().formatHex(bytes))) {
        socket.shutdownOutput();
        assertThat(socket.getInputStream().readAllBytes().length > 0).isEqualTo(bytes.length > 0);
      }
    }
    assertThat(finalizeOn(service, ShuffleMerge.of(APP, 12_345), PATIENT)).isEmpty();
  }

  private Socket send(Service service, String hex) throws IOException {
    Socket socket = opened(new Socket(InetAddress.getLoopbackAddress(), service.port()));
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(HexFormat.of().parseHex(hex));
    return socket;
  }

  private static Rpc rpcOn(Socket socket) throws IOException {
    return new Rpc(socket.getInputStream(), socket.getOutputStream());
  }

  private static String failureFrom(Socket socket) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    in.skipNBytes(Long.BYTES);
    assertThat(in.readByte()).as("the type of RpcFailure").isEqualTo((byte) 5);
    in.skipNBytes(Long.BYTES);
    return new String(in.readNBytes(in.readInt()), UTF_8);
  }

  private static String rpc(String body) {
    return frame("03" + ID + sized(body));
  }

  private static String upload(String header, long bytes) {
    return frame("0a" + ID + sized(header) + "%016x".formatted(bytes));
  }

  private static String frame(String content) {
    return "%016x".formatted(Long.BYTES + content.length() / 2) + content;
  }

  private static String sized(String content) {
    return "%08x".formatted(content.length() / 2) + content;
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }
}
