package io.udfdispatch.supervisor.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SocketDirectoryTest {
  @Test
  void theShortestUsableFolderHoldsTheSocket(@TempDir Path longer) {
    SocketDirectory directory = new SocketDirectory(List.of(longer.toString(), "/no", "/tmp"));

    Path folder = directory.socketPath().getParent();

    assertThat(folder).isDirectory().hasParentRaw(Path.of("/tmp"));
    directory.delete();
    assertThat(folder).doesNotExist();
  }
}
