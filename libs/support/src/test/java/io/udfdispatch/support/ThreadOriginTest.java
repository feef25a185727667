package io.udfdispatch.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class ThreadOriginTest {
  private final Threads threads = new Threads("test");

  /** Stands for a dispatcher that calls into the manager. */
  public static final class PlugIn implements Executor {
    @Override
    public void execute(Runnable call) {
      call.run();
    }
  }

  private WeakReference<ClassLoader> callFromAPlugIn(Runnable call) throws Exception {
    URL code = PlugIn.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {code}, null)) {
      Object plugIn = loader.loadClass(PlugIn.class.getName()).getConstructor().newInstance();
      ((Executor) plugIn).execute(call);
      return new WeakReference<>(loader);
    }
  }

  @Test
  void threadKeepsNoClassLoaderOfTheCallerThatStartedIt() throws Exception {
    CompletableFuture<Boolean> end = new CompletableFuture<>();
    try {
      WeakReference<ClassLoader> loader = callFromAPlugIn(() -> threads.start("timer", end::join));

      await()
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                System.gc();
                return loader.refersTo(null);
              });
    } finally {
      end.complete(true);
    }
    assertThat(threads.awaitEnd(Duration.ofSeconds(30))).isEmpty();
  }
}
