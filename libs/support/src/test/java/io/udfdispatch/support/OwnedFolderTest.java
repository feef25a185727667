package io.udfdispatch.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sweeps beside living and killed JVMs are among the tests of lifetimes. */
class OwnedFolderTest {
  @TempDir Path temp;

  private Path folder(String name, String... files) throws IOException {
    Path folder = Files.createDirectory(temp.resolve(name));
    for (String file : files) {
      Files.createFile(folder.resolve(file));
    }
    return folder;
  }

  private static Path aged(Path folder) throws IOException {
    return Files.setLastModifiedTime(folder, FileTime.fromMillis(0));
  }

  @Test
  void aSweepTakesOnlyWhatIsOursAndHasNoOwner() throws IOException {
    Path dead = folder("udf-0000000000000001", "owner", "w.sock");
    Path hidden = folder(".udf-0000000000000002", "owner");
    Path stillborn = aged(folder("udf-0000000000000003", "owner.new"));
    Path beingMade = folder("udf-0000000000000004", "owner.new");
    Path lockCleanedAway = aged(folder("udf-0000000000000005", "w.sock"));
    Path users = folder("udf-notes", "owner", "precious");
    Path link = Files.createSymbolicLink(temp.resolve("udf-0000000000000006"), users);
    Files.createSymbolicLink(dead.resolve("link"), users);

    try (OwnedFolder living = OwnedFolder.create(OwnedFolder.nameIn(temp));
        OwnedFolder sweeper = OwnedFolder.create(OwnedFolder.hiddenNameIn(temp))) {
      sweeper.sweepSiblings();

      assertThat(List.of(dead, hidden, stillborn)).noneMatch(Files::exists);
      assertThat(
              List.of(living.path(), beingMade, lockCleanedAway, link, users.resolve("precious")))
          .allMatch(Files::exists);
    }
  }

  @Test
  void anotherMachinesFolderIsTakenOnlyWhenItIsOld() throws IOException {
    Path recent = folder("udf-0000000000000001");
    Path old = folder("udf-0000000000000002");
    Files.writeString(recent.resolve("owner"), "another kernel");
    Files.writeString(old.resolve("owner"), "another kernel");
    aged(old);

    try (OwnedFolder sweeper = OwnedFolder.create(OwnedFolder.nameIn(temp))) {
      sweeper.sweepSiblings();
    }

    assertThat(recent).exists();
    assertThat(old).doesNotExist();
  }

  @Test
  void closingDeletesAllAndMayBeRepeated() throws IOException {
    OwnedFolder folder = OwnedFolder.create(OwnedFolder.nameIn(temp));
    Files.createDirectories(folder.path().resolve("a/b"));

    folder.close();
    folder.close();

    assertThat(temp).isEmptyDirectory();
  }
}
