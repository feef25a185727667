package io.udfdispatch.itests.sandbox;

import static io.udfdispatch.itests.sandbox.Guest.JAVA;
import static io.udfdispatch.itests.sandbox.Guest.PYTHON;
import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a function can reach. It reports by throwing, and is run unconfined too, for contrast. */
class ConfinementIT extends SandboxCase {
  private static final String IN_PYTHON =
      """
      def variable_in(process):
          return b"SANDBOX_TEST_VARIABLE" in open(f"/proc/{process}/environ", "rb").read()
      attempts = {
          "server": lambda: socket.create_connection(("127.0.0.1", %1$d), 30),
          "process": lambda: "600.25" in open("/proc/%2$d/cmdline").read(),
          "file": lambda: open("%3$s/hidden").read(),
          "variable": lambda: variable_in("self") or variable_in(os.getppid()),
          "write": lambda: open("%3$s/listed/file", "a"),
          "read": lambda: open("%3$s/listed/file").read(),
      }
      reached = []
      for name, attempt in attempts.items():
          try:
              reached += [name] if attempt() else []
          except OSError:
              pass
      raise Exception("[" + ", ".join(reached) + "]")
      """;

  private static final String IN_JAVA =
      """
      var attempts = new java.util.LinkedHashMap<String, java.util.concurrent.Callable<Object>>();
      attempts.put("server", () -> new java.net.Socket("127.0.0.1", %1$d));
      attempts.put("process", () -> Files.readString(Path.of("/proc/%2$d/cmdline")).contains("600.25"));
      attempts.put("file", () -> Files.readString(Path.of("%3$s/hidden")));
      attempts.put("variable", () -> System.getenv().containsKey("SANDBOX_TEST_VARIABLE"));
      attempts.put("write", () -> Files.writeString(Path.of("%3$s/listed/file"), "changed"));
      attempts.put("read", () -> Files.readString(Path.of("%3$s/listed/file")));
      attempts.values().removeIf(attempt -> {
        try {
          return attempt.call().equals(false);
        } catch (Exception e) {
          return true;
        }
      });
      throw new Exception(attempts.keySet().toString());
      """;

  @Test
  void aJavaFunctionCanReadWhatIsListedAndNothingElse() throws Exception {
    compare(JAVA, IN_JAVA);
  }

  @Test
  @Tag("python")
  void aPythonFunctionCanReadWhatIsListedAndNothingElse() throws Exception {
    compare(PYTHON, IN_PYTHON);
  }

  private void compare(Guest guest, String attempts) throws Exception {
    Path listed = Files.createDirectory(folder.resolve("listed"));
    Files.writeString(listed.resolve("file"), "text");
    Files.writeString(folder.resolve("hidden"), "text");
    Process bystander = new ProcessBuilder("sleep", "600.25").start();
    try (ServerSocket server = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"))) {
      Udf.Builder function =
          guest.function(attempts.formatted(server.getLocalPort(), bystander.pid(), folder));

      assertThat(failure(guest.confined(listed), function).summary()).contains("[read]");
      assertThat(failure(guest.unconfined(), function).summary())
          .contains("[server, process, file, variable, write, read]");
    } finally {
      bystander.destroyForcibly().waitFor(1, TimeUnit.MINUTES);
    }
  }

  @Test
  @Tag("python")
  void theKernelsKeyringsAreOutOfReach() {
    String body =
        """
        import errno
        add_key = {"x86_64": 248, "aarch64": 217}[os.uname().machine]
        libc = ctypes.CDLL(None, use_errno=True)
        def error_of(call):
            ctypes.set_errno(0)
            libc.syscall(call, 0, 0, 0, 0, 0)
            return ctypes.get_errno()
        assert [error_of(add_key + i) for i in range(3)] == [errno.ENOSYS] * 3
        assert not os.path.isfile("/proc/keys")
        return batch
        """;

    run(PYTHON.confined(), PYTHON.function(body));
  }

  @Test
  @Tag("python")
  void ofUsrItSeesProgramsAndLibrariesButNoFolderOfApplications() {
    assertThat(Path.of("/usr/src")).exists();
    String body =
        """
        assert os.path.exists("/usr/bin/env")
        assert not any(map(os.path.exists, ["/usr/src", "/usr/local/src", "/usr/local/etc"]))
        return batch
        """;

    run(PYTHON.confined(), PYTHON.function(body));
  }

  @Test
  @Tag("python")
  void onlyItsOwnTempFoldersTakeWritesAndOnlySoMany() {
    settings.set("sandboxTempBytes", 1 << 20);
    Path name = folder.getFileName().resolveSibling(folder.getFileName() + "-inside");
    String body =
        """
        def takes(folder, size):
            try:
                with open(folder + "/%s", "wb") as file:
                    return file.write(bytes(size)) == size
            except OSError:
                return False
        assert [takes(own, 1000) for own in ["/tmp", "/dev/shm"]] == [True, True]
        assert [takes(own, 2 << 20) for own in ["/tmp", "/dev/shm"]] == [False, False]
        assert [takes(other, 1) for other in ["/", "/dev"]] == [False, False]
        assert "udf-memory" not in open("/proc/self/maps").read()
        return batch
        """
            .formatted(name);

    run(PYTHON.confined(), PYTHON.function(body));

    assertThat(Path.of("/tmp").resolve(name)).doesNotExist();
  }

  @Test
  @Tag("python")
  void theSpecificationsVariablesActOnlyInsideAndStayOffTheCommandLine() throws IOException {
    Map<String, String> variables =
        Map.of("PATH", "/nowhere", "LD_LIBRARY_PATH", "/nowhere", "SECRET", "a 'b' $(c)\n");
    WorkerSpecification.Builder worker =
        PYTHON
            .confined()
            .runner(PYTHON.runner().withEnvironment(variables))
            .property("pool.numericThreads", "3");
    String body =
        """
        assert os.environ["PATH"] == os.environ["LD_LIBRARY_PATH"] == "/nowhere"
        assert os.environ["SECRET"] == "a 'b' $(c)\\n"
        assert os.environ["OMP_NUM_THREADS"] == "3"
        return batch
        """;

    run(worker, PYTHON.function(body));

    Path outside = Path.of("/proc/" + bubblewrap().pid());
    assertThat(outside.resolve("cmdline")).content().contains("bwrap").doesNotContain("$(c)");
    assertThat(List.of(Files.readString(outside.resolve("environ")).split("\0")))
        .allMatch(variable -> variable.matches("(?s)(UDF_|LC_CTYPE=|\\w+_THREADS=).*"));
  }

  @Test
  @Tag("python")
  void aListedLinkLeadsThroughFurtherLinksAndShowsNothingBesideThem() throws IOException {
    Path listed = Files.createDirectory(folder.resolve("listed"));
    Path version = Files.createDirectory(folder.resolve("v2"));
    Files.writeString(version.resolve("model"), "text");
    Files.writeString(version.resolve("hidden"), "text");
    Path current = Files.createSymbolicLink(folder.resolve("current"), Path.of("v2"));
    Path link = Files.createSymbolicLink(listed.resolve("link"), Path.of("../current/model"));
    String body =
        """
        assert open("%s").read() == "text"
        assert os.listdir("%s") == os.listdir("%s") == ["model"]
        return batch
        """;

    run(PYTHON.confined(link, listed), PYTHON.function(body.formatted(link, current, version)));
  }

  @Test
  @Tag("python")
  void aListedLinkLeadsToItsTargetEvenFromAListedFolder() throws IOException {
    Path listed = Files.createDirectory(folder.resolve("my files"));
    Path target = Files.writeString(folder.resolve("target"), "text");
    Path link = Files.createSymbolicLink(listed.resolve("link"), target);

    run(
        PYTHON.confined(link, listed),
        PYTHON.function("assert open('" + link + "').read() == 'text'\nreturn batch"));
  }
}
