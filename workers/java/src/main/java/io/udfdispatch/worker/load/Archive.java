package io.udfdispatch.worker.load;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of a payload, by their paths within it. */
interface Archive extends Closeable {
  Stream<String> paths();

  @Nullable InputStream open(String path) throws IOException;
}
