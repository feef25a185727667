package io.udfdispatch.supervisor.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.ManualTimer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each system's way to tell which process holds one end of a TCP connection. */
class SocketHolderTest {
  @ParameterizedTest
  @CsvSource({"INET, 127.0.0.1", "INET6, 127.0.0.1", "INET6, ::1"})
  @Tag("linux")
  void procTells(StandardProtocolFamily family, String address) throws IOException {
    assertTells(new ProcFileSystem("MARK"), family, address);
  }

  @ParameterizedTest
  @CsvSource({"INET, 127.0.0.1", "INET6, 127.0.0.1", "INET6, ::1"})
  @Tag("lsof")
  void lsofTells(StandardProtocolFamily family, String address) throws IOException {
    assertTells(new PsCommand("MARK", new ManualTimer()), family, address);
  }

  private static void assertTells(ProcessTable table, StandardProtocolFamily family, String address)
      throws IOException {
    Set<Long> self = Set.of(ProcessHandle.current().pid());
    Process other = new ProcessBuilder("sleep", "600").start();
    try (ServerSocketChannel listener =
            ServerSocketChannel.open(family)
                .bind(new InetSocketAddress(InetAddress.getByName(address), 0));
        SocketChannel client = SocketChannel.open(listener.getLocalAddress())) {
      InetSocketAddress own = (InetSocketAddress) listener.getLocalAddress();
      InetSocketAddress peer = (InetSocketAddress) client.getLocalAddress();
      assertThat(table.holdsSocket(self, own, peer)).as("not accepted yet").isFalse();

      try (SocketChannel accepted = listener.accept()) {
        assertThat(accepted.getRemoteAddress()).isEqualTo(peer);
        assertThat(table.holdsSocket(self, own, peer)).isTrue();
        assertThat(table.holdsSocket(Set.of(other.pid()), own, peer)).isFalse();
        assertThat(table.holdsSocket(Set.of(), own, peer)).isFalse();
      }

      assertThat(table.holdsSocket(self, own, peer)).as("closed").isFalse();
    } finally {
      other.destroyForcibly().onExit().join();
    }
  }
}
