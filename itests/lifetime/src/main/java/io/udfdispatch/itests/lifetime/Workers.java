package io.udfdispatch.itests.lifetime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.udfdispatch.api.Command;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.fixtures.ChildJvm;
import io.udfdispatch.fixtures.Numbers;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Our own workers, as this checkout has built them. */
public final class Workers {
  /** Several may be starting at once, on two cores. */
  private static final Duration START = Duration.ofSeconds(30);

  private Workers() {}

  /** This module's jar, or its folder of classes. */
  public static Path ownCode() {
    try {
      return Path.of(Workers.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  public static Path checkout() {
    return ownCode().resolve("../../../..").normalize();
  }

  public static WorkerSpecification.Builder java() {
    List<String> words =
        ChildJvm.worker(
            checkout() + "/workers/java/target/udf-worker/udf-worker.jar",
            "-Xmx128m",
            "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    return reusable(Command.of(words)).supportsConcurrentUdfs(true);
  }

  public static WorkerSpecification.Builder python() {
    String environment = System.getenv("VIRTUAL_ENV");
    if (environment == null) {
      throw new IllegalStateException("VIRTUAL_ENV is not set. bin/test and bin/soak set it.");
    }
    return reusable(
        Command.of(
            environment + "/bin/python",
            checkout() + "/workers/python/target/udf-python/udf_worker.py"));
  }

  private static WorkerSpecification.Builder reusable(Command runner) {
    return WorkerSpecification.builder()
        .runner(runner)
        .initializationTimeout(START)
        .supportsReuse(true);
  }

  /** A function named f, from {@link Numbers} to the same column. */
  public static Udf.Builder pythonFunction(String source) {
    return function("python-source", source.getBytes(UTF_8)).name("f");
  }

  public static Udf.Builder function(String format, byte[] payload) {
    return Udf.builder(format, payload)
        .inputSchema(Numbers.schema())
        .outputSchema(Numbers.schema());
  }

  /** The workers of every dispatcher. */
  public static List<PoolStatus.Worker> of(DispatcherManager manager) {
    return manager.snapshot().dispatchers().stream()
        .flatMap(dispatcher -> dispatcher.pool().stream())
        .flatMap(pool -> pool.workers().stream())
        .toList();
  }
}
