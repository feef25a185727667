package io.udfdispatch.itests.grpc;

import static io.udfdispatch.itests.grpc.Scripts.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which sockets are used, and what a host in a JVM of its own prints and leaves behind. */
class TransportIT {
  private static final String NATIVE =
      System.getProperty("os.name").equals("Linux") ? "native epoll" : "native kqueue";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void eachTcpWorkerGetsATokenOfItsOwnAndHearsItOnTheCall() {
    for (int worker = 0; worker < 2; worker++) {
      try (WorkerSession session =
          rig.open(rig.worker().connection(Connection.TCP), udf("init sink"))) {
        session.initData();
      }
    }

    List<String> tokens = rig.journal().entries("token");
    assertThat(tokens)
        .hasSize(2)
        .doesNotHaveDuplicates()
        .allMatch(it -> it.matches("[0-9a-f]{64}"));
    assertThat(rig.journal().entries("authorization"))
        .containsExactly("Bearer " + tokens.get(0), "Bearer " + tokens.get(1));
  }

  @Test
  void theNativeTransportIsUsedInSilenceAndExitEndsWhatWasLeftOpen() throws Exception {
    assertThat(runHost(ForgetfulHost.class))
        .containsExactly("Unix socket, " + NATIVE, "local TCP, " + NATIVE);
  }

  @Test
  void withoutNativesItFallsBackToNioAndSaysSo() throws Exception {
    assertThat(runHost(ForgetfulHost.class, "-Dio.netty.transport.noNative=true"))
        .satisfiesExactly(
            line -> assertThat(line).contains("Falling back to NIO", NATIVE, "noNative"),
            line -> assertThat(line).isEqualTo("Unix socket, NIO"),
            line -> assertThat(line).isEqualTo("local TCP, NIO"));
  }

  @Test
  @Tag("linux")
  void theApplicationsOwnNettyStillWorksOnceThePlatformsIsUnloaded() throws Exception {
    assertThat(runHost(NettyHost.class)).endsWith("its own epoll works");
  }

  /** Returns all that the host printed, having checked that it left nothing. */
  private List<String> runHost(Class<?> main, String... flags)
      throws IOException, InterruptedException {
    Path temp = Files.createDirectory(rig.folder().resolve("temp"));
    Path output = rig.folder().resolve("output");
    String[] allFlags =
        Stream.concat(Stream.of(flags), Stream.of("-Djava.io.tmpdir=" + temp))
            .toArray(String[]::new);
    ProcessBuilder builder = new ProcessBuilder(Jvm.command(main, allFlags));
    builder.command().add(rig.journal().file().toString());
    builder.environment().putAll(Jvm.environment());
    Process host = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      host.getOutputStream().close();
      assertThat(host.waitFor(2, TimeUnit.MINUTES)).as("the host has exited").isTrue();
    } finally {
      host.destroyForcibly();
    }
    assertThat(host.exitValue()).as(Files.readString(output)).isZero();
    assertThat(rig.pids()).hasSize(2);
    rig.assertNoWorkerLeft();
    assertThat(temp).isEmptyDirectory();
    return Files.readAllLines(output);
  }
}
