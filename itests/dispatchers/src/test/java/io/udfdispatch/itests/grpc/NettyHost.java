package io.udfdispatch.itests.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.Native;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.itests.grpc.worker.Journal;
import io.udfdispatch.support.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * An application with a native Netty of its own, which it uses again after a platform has come and
 * gone. Its argument is a journal's file.
 */
public final class NettyHost {
  private NettyHost() {}

  public static void main(String[] arguments) throws Exception {
    Epoll.ensureAvailability();
    usePlatform(new Journal(Path.of(arguments[0])));
    ForgetfulHost.OPEN.clear();
    Deadline deadline = Deadline.after(Duration.ofMinutes(1));
    while (nativeLibraries() > 1 && !deadline.hasPassed()) {
      System.gc();
      Thread.sleep(100);
    }
    assertThat(nativeLibraries()).isOne();
    Native.newEventFd().close();
    System.out.println("its own epoll works");
  }

  private static void usePlatform(Journal journal) throws IOException {
    try (Platform platform = Platform.start()) {
      ForgetfulHost.echo(platform.manager(), journal);
      assertThat(nativeLibraries()).isEqualTo(2);
    }
  }

  private static long nativeLibraries() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("netty_transport_native"))
        .map(line -> line.substring(line.indexOf('/')))
        .distinct()
        .count();
  }
}
