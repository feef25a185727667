package io.udfdispatch.functions.open;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.setup.UserFiles;
import io.udfdispatch.support.FileErrors;
import io.udfdispatch.support.Folders;
import io.udfdispatch.support.OwnedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The workers that this jar carries. They are unpacked into the user's cache, since a warm worker
 * outlives the handle that started it. The folder's name follows the contents.
 */
final class CarriedWorkers {
  private static final int NAME_DIGITS = 16;

  private CarriedWorkers() {}

  /** The worker's folder, which has the file that starts it. */
  static Path unpacked(String language, String mainFile) {
    Path parent = UserFiles.cache(System.getenv()).resolve("workers");
    try (InputStream checksum = resource(language + ".zip.sha256")) {
      Path folder =
          parent.resolve(language + "-" + new String(checksum.readNBytes(NAME_DIGITS), US_ASCII));
      if (!Files.exists(folder.resolve(mainFile))) {
        unpack(language, folder, mainFile);
      }
      return folder;
    } catch (IOException failure) {
      throw UdfException.of(
          Kind.ENVIRONMENT,
          "Cannot unpack the worker into %s: %s Choose another place with XDG_CACHE_HOME."
              .formatted(parent, FileErrors.describe(failure)));
    }
  }

  /** The folder appears whole or not at all, also when several JVMs unpack it at once. */
  private static void unpack(String language, Path folder, String mainFile) throws IOException {
    Path parent = Files.createDirectories(requireNonNull(folder.getParent()));
    try (OwnedFolder work = OwnedFolder.create(OwnedFolder.hiddenNameIn(parent));
        InputStream archive = resource(language + ".zip")) {
      work.sweepSiblings();
      Path whole = work.path().resolve("whole");
      Folders.unzip(archive, whole);
      try {
        Files.move(whole, folder, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException occupied) {
        if (!Files.exists(folder.resolve(mainFile))) {
          // A program that cleans caches has left a part of it.
          Folders.delete(folder);
          Files.move(whole, folder, StandardCopyOption.ATOMIC_MOVE);
        }
      }
    }
  }

  private static InputStream resource(String name) {
    return requireNonNull(CarriedWorkers.class.getResourceAsStream(name), name);
  }
}
