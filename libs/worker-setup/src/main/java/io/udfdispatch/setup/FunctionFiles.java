package io.udfdispatch.setup;

import io.udfdispatch.api.Udf;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.validation.WorkerKeys;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Path;

/** Reads a function from its file, in the form that our workers take. */
public final class FunctionFiles {
  public static final int MAX_BYTES = 1 << 30;

  private FunctionFiles() {}

  /** The name is empty for the file's only function. */
  public static Udf.Builder python(Path file, String name) {
    return python(String.valueOf(file.getFileName()), UserFiles.read(file, MAX_BYTES), name)
        .sessionConf(WorkerKeys.PYTHON_FILE, file.toAbsolutePath().toString());
  }

  /** The same for source that lies in no folder, and so has no modules beside it. */
  public static Udf.Builder python(URL resource, String name) {
    try (InputStream source = resource.openStream()) {
      return python(nameOf(resource), source.readNBytes(MAX_BYTES), name);
    } catch (IOException failure) {
      throw UdfException.of(
          UdfException.Kind.INVALID_SPECIFICATION,
          "Cannot read " + resource + ": " + FileErrors.describe(failure));
    }
  }

  /** The last part of its path. */
  public static String nameOf(URL resource) {
    return resource.getPath().substring(resource.getPath().lastIndexOf('/') + 1);
  }

  private static Udf.Builder python(String fileName, byte[] source, String name) {
    return Udf.builder("python-source", source).name(fileName + (name.isEmpty() ? "" : ":" + name));
  }

  public static Udf.Builder javaSource(Path file) {
    return inFormat("java-source", file);
  }

  public static Udf.Builder javaClass(Path jar, String className) {
    return inFormat("java-jar", jar).name(className);
  }

  public static Udf.Builder inFormat(String format, Path file) {
    return Udf.builder(format, UserFiles.read(file, MAX_BYTES))
        .name(String.valueOf(file.getFileName()));
  }
}
