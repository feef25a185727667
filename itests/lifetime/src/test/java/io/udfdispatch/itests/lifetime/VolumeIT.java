package io.udfdispatch.itests.lifetime;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Numbers;
import java.nio.LongBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The default amount makes one stream pass 2^32 bytes. -Dgibibytes=2 is quicker. */
@Tag("slow")
class VolumeIT extends OnPlatform {
  /** Python gets half, which is still far above the worker's cap and the host's heap. */
  private static final int GIBIBYTES = Integer.getInteger("gibibytes", 10);

  private static final int MEBIBYTE_ROWS = 1 << 17;

  /** Echoes so many batches of a mebibyte, and checks every value. One side pauses for each. */
  public static void main(String[] arguments) throws InterruptedException {
    boolean inJava = arguments[0].equals("java");
    boolean slowWorker = arguments[1].equals("worker");
    long batches = Long.parseLong(arguments[2]);
    // The first pause is long enough for the other side to fill any buffer that has no limit.
    Udf.Builder function =
        inJava
            ? java(
                slowWorker
                    ? "Thread.sleep(((BigIntVector) batch.getVector(0)).get(0) == 0 ? 3000 : 2); return batch;"
                    : "return batch;")
            : python(
                slowWorker ? "time.sleep(0.002 if batch['n'][0].as_py() else 3)\n" + ECHO : ECHO);
    // The cap shows that the worker's memory stays flat too.
    WorkerSpecification worker =
        (inJava ? Workers.java() : Workers.python())
            .property("pool.maxWorkerBytes", "" + (512 << 20))
            .build();
    long expected = 0;
    try (Platform platform = Platform.start();
        WorkerSession session = platform.manager().open(worker, A, function.build())) {
      Numbers input = new Numbers(0, batches, MEBIBYTE_ROWS);
      for (var batch = session.pull(input); batch.isPresent(); batch = session.pull(input)) {
        if (!slowWorker) {
          Thread.sleep(expected == 0 ? 3000 : 2);
        }
        for (LongBuffer column = Numbers.read(batch.get()); column.hasRemaining(); expected++) {
          if (column.get() != expected) {
            throw new AssertionError("Row " + expected + " is wrong.");
          }
        }
      }
    }
    System.out.println(expected / MEBIBYTE_ROWS + " MiB came back");
  }

  @ParameterizedTest
  @CsvSource({"java, worker", "java, reader", "python, worker", "python, reader"})
  @Timeout(value = 16, unit = TimeUnit.MINUTES)
  void gibibytesStreamPastASlowSideInFlatMemory(String language, String slow) throws Exception {
    String mebibytes = String.valueOf(GIBIBYTES * (language.equals("java") ? 1024 : 512));
    List<String> flags =
        List.of("-Xmx128m", "-XX:MaxDirectMemorySize=128m", "-XX:+ExitOnOutOfMemoryError");

    assertThat(finish(host("output", VolumeIT.class, flags, language, slow, mebibytes)))
        .endsWith(mebibytes + " MiB came back\n");
  }
}
