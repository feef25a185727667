package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host that lacks something during its first sessions says what, and works once it has it. */
@Tag("linux")
class ShortageIT extends OnPlatform {
  @ParameterizedTest
  @ValueSource(strings = {"uds", "tcp", "stdio"})
  void descriptorsRunOut(String transport) throws Exception {
    ProcessBuilder host = host("host", ShortageHost.class, List.of(), "descriptors", transport);
    host.command().addAll(0, List.of("sh", "-c", "ulimit -n 512 && exec \"$@\"", "sh"));

    assertRecovers(finish(host), "Too many open files", transport);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uds", "tcp", "stdio"})
  @Tag("bubblewrap")
  void theTempFolderIsFull(String transport) throws Exception {
    Path temp = Files.createDirectory(folder.resolve("t"));
    ProcessBuilder host =
        host("host", ShortageHost.class, List.of("-Djava.io.tmpdir=" + temp), "space", transport);
    String size = Integer.toString(64 << 20);
    host.command()
        .addAll(0, List.of("bwrap", "--dev-bind", "/", "/", "--size", size, "--tmpfs", "" + temp));

    assertRecovers(finish(host), "No space left on device", transport);
  }

  private static void assertRecovers(String output, String cause, String transport) {
    assertThat(output.lines().filter(line -> line.startsWith("failed")))
        .as(output)
        .allSatisfy(line -> assertThat(line).startsWith("failed, retryable").contains(cause));
    assertThat(output).contains("recovered on");
    if (!transport.equals("stdio")) {
      assertThat(output).containsPattern("recovered on .*native epoll");
    }
  }
}
