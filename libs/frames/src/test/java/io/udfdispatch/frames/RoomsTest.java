package io.udfdispatch.frames;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoomsTest {
  private static final int MIB = 1 << 20;

  @Test
  void aLargeBatchGetsPagesBehindTheHalvesAndCountsAsReceived(@TempDir Path folder)
      throws IOException {
    String path = folder.resolve("memory").toString();
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      Rooms host = new Rooms(MIB, true);
      host.add(new Growth(file, path, MIB, 4 * MIB, true));
      Rooms worker = new Rooms(MIB, false);
      worker.add(new Growth(file, path, MIB, 4 * MIB, false));

      assertThat(worker.allocate(3 * MIB)).hasValue(5 * MIB);
      assertThat(file.length()).isEqualTo(8 * MIB);
      assertThat(worker.allocate(2 * MIB)).isEmpty();

      host.claim(5 * MIB, 3 * MIB);
      assertThat(host.bytesReceived()).isEqualTo(3 * MIB);
      host.freeReceived(5 * MIB);
      assertThat(host.bytesReceived()).isZero();
    }
  }
}
