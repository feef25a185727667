package io.udfdispatch.itests.sandbox;

import static io.udfdispatch.itests.sandbox.Guest.JAVA;
import static io.udfdispatch.itests.sandbox.Guest.PYTHON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.fixtures.Numbers;
import java.time.Duration;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a worker returns is validated before the caller sees it. */
class OutputIT extends SandboxCase {
  private static final byte[] TEXT =
      new Schema(List.of(Field.nullable("s", new ArrowType.Utf8()))).serializeAsMessage();

  @Test
  void textThatIsNotUtf8IsRefusedAndCostsTheWorker() {
    run(JAVA.confined(), JAVA.function("return batch;"));
    ProcessHandle worker = bubblewrap();
    String body =
        """
        VarCharVector text = new VarCharVector("s", context.allocator());
        text.setSafe(0, new byte[] {(byte) 0xFF});
        text.setValueCount(1);
        return VectorSchemaRoot.of(text);
        """;

    UdfException failure = failure(JAVA.confined(), JAVA.function(body).outputSchema(TEXT));

    assertThat(failure.kind()).isEqualTo(Kind.PROTOCOL);
    assertThat(failure.summary()).contains("field \"s\" has text that is not UTF-8, at index 0");
    assertThat(workers()).noneMatch(each -> each.state() == PoolStatus.State.IDLE);
    await().atMost(Duration.ofSeconds(30)).until(() -> !worker.isAlive());
  }

  @Test
  @Tag("python")
  void anOffsetOutsideItsBufferIsRefused() {
    String body =
        """
        offsets = b"".join(number.to_bytes(4, "little") for number in [0, 1 << 30, 1])
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"a")]
        return pa.RecordBatch.from_arrays([pa.Array.from_buffers(pa.string(), 2, buffers)], ["s"])
        """;

    UdfException failure = failure(PYTHON.confined(), PYTHON.function(body).outputSchema(TEXT));

    assertThat(failure.kind()).isEqualTo(Kind.PROTOCOL);
    assertThat(failure.summary()).contains("field \"s\" has an offset of 1073741824");
  }

  @Test
  @Tag("python")
  void outputWithoutASchemaIsRefused() {
    Udf.Builder undeclared =
        Udf.builder("python-source", "def f(batch): return batch".getBytes(UTF_8))
            .inputSchema(Numbers.schema());

    assertThat(failure(PYTHON.confined(), undeclared).summary())
        .contains("no output schema is known");
  }
}
