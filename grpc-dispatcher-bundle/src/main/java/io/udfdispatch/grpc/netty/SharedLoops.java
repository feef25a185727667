package io.udfdispatch.grpc.netty;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.support.Shortages;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The event loops that all of this bundle's dispatchers share. They run only while there is one.
 */
public final class SharedLoops {
  /** Over twice the size of the largest. */
  private static final int NATIVE_LIBRARY_BYTES = 256 << 10;

  private static boolean nettyIsLoaded;
  private static @Nullable EventLoops loops;
  private static int users;

  private SharedLoops() {}

  /**
   * Returns the loops, which the caller must {@link #release}.
   *
   * @throws UdfException that is retryable, while the host lacks what Netty needs to load
   */
  public static synchronized EventLoops acquire() {
    Shortages.ofDescriptors().ifPresent(SharedLoops::refuse);
    if (!nettyIsLoaded) {
      // Netty tries only once to unpack its native library.
      Shortages.ofSpace(nativeLibraryFolder(), NATIVE_LIBRARY_BYTES).ifPresent(SharedLoops::refuse);
    }
    if (loops == null) {
      loops = new EventLoops();
    }
    nettyIsLoaded = true;
    users++;
    return loops;
  }

  /** Netty's own choice. Asking Netty would initialize it, which also happens only once. */
  private static Path nativeLibraryFolder() {
    String temp = System.getProperty("io.netty.tmpdir", System.getProperty("java.io.tmpdir"));
    return Path.of(System.getProperty("io.netty.native.workdir", temp));
  }

  private static void refuse(String shortage) {
    throw UdfException.builder(UdfException.Kind.LIMIT, "gRPC cannot start. " + shortage)
        .retryable(true)
        .build();
  }

  /** For the last user, returns when the loops' threads have ended. */
  public static void release() {
    EventLoops unused;
    synchronized (SharedLoops.class) {
      if (--users > 0) {
        return;
      }
      unused = requireNonNull(loops);
      loops = null;
    }
    unused.shutDown();
  }
}
