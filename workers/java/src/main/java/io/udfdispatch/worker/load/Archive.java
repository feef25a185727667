package io.udfdispatch.worker.load;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * The files of a payload, by their paths within it. They are in memory, so it needs no closing.
 *
 * @param opener opens one of the paths
 */
record Archive(Set<String> paths, IOFunction<String, InputStream> opener) {
  /** Null if there is no such file. A folder may be named without its last slash. */
  @Nullable InputStream open(String path) throws IOException {
    String exact = paths.contains(path) ? path : path + "/";
    return paths.contains(exact) ? opener.apply(exact) : null;
  }
}
