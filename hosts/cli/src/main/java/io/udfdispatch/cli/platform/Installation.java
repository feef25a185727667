package io.udfdispatch.cli.platform;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.setup.JavaWorker;
import io.udfdispatch.tables.parquet.NativeArrow;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The files of an unpacked archive or of a build: the command in lib, and the workers. */
public final class Installation {
  private static final int FIRST_JAVA_THAT_LOGS_AOT = 25;

  private Installation() {}

  /** Tells Arrow where its native libraries are, so that it need not unpack them on each run. */
  public static void locateNativeLibraries() {
    String processor = System.getProperty("os.arch").equals("aarch64") ? "aarch_64" : "x86_64";
    System.setProperty(
        "arrow.cdata.library.path", home().resolve("lib/arrow_cdata_jni/" + processor).toString());
    System.setProperty(
        NativeArrow.FOLDER_PROPERTY,
        home().resolve("lib/arrow_dataset_jni/" + processor).toString());
  }

  /** The Java worker, on the Java that runs this command. */
  public static WorkerSpecification javaWorker() {
    return JavaWorker.specification(home().resolve("workers/java"), classArchiveFlags());
  }

  /** A build makes a class-data archive for the worker. Java ignores one that is out of date. */
  private static List<String> classArchiveFlags() {
    int java = Runtime.version().feature();
    Path archive = home().resolve("lib/worker-classes-" + java + ".jsa");
    if (!Files.isRegularFile(archive)) {
      return List.of();
    }
    String quiet = java < FIRST_JAVA_THAT_LOGS_AOT ? "cds*=off" : "cds*=off,aot*=off";
    return List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:" + quiet + ":stderr");
  }

  /** The same, with what it needs in the sandbox. */
  public static WorkerSpecification sandboxedJavaWorker() {
    return JavaWorker.sandboxed(home().resolve("workers/java"));
  }

  public static Path pythonWorkerFolder() {
    return home().resolve("workers/python");
  }

  /** The bundles that only the container has. */
  public static Path containerFolder() {
    return home().resolve("lib/container");
  }

  public static Path shuffleServiceBundle() {
    return home().resolve("lib/shuffle/udf-dispatch-shuffle-service.jar");
  }

  private static Path home() {
    try {
      Path jar =
          Path.of(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      return requireNonNull(requireNonNull(jar.getParent()).getParent());
    } catch (URISyntaxException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
