package io.udfdispatch.itests.lifetime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutputIT extends OnPlatform {
  private final PrintStream stderr = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  /** The tests' logger writes to whatever stderr is at the time. */
  @BeforeEach
  void captureLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restore() {
    System.setErr(stderr);
  }

  @Test
  void whatIsPrintedReachesTheLogTaggedWithWorkerAndScope() {
    String source =
        "print('at import')\n"
            + source("print('inside'); ctypes.CDLL(None).puts(b'native')\n" + ECHO);

    assertThat(run(Workers.python(), A, Workers.pythonFunction(source))).containsExactly(7L);

    String tag = "io.udfdispatch.worker.output - [" + Workers.of(manager()).get(0).id() + " a] ";
    eventually(
        () ->
            assertThat(log.toString(UTF_8))
                .contains(tag + "at import", tag + "inside", tag + "native"));
  }

  @Test
  void fiftyMebibytesOfInvalidTextWithoutANewlineReachTheLogInPart() {
    assertThat(run("for _ in range(50): sys.stderr.buffer.write(b'\\xff' * (1 << 20))\n" + ECHO))
        .containsExactly(7L);
    manager().release(A);

    eventually(() -> assertThat(log.toString(UTF_8).contains("lines left out")).isTrue());
    assertThat(log.toString(UTF_8).length()).isLessThan(10 << 20);
  }
}
