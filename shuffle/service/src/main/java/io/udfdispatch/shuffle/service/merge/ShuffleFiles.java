package io.udfdispatch.shuffle.service.merge;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes files by the names that Spark gives them. Spark's own clean-up deletes whole folders, and
 * with them other applications' merged files, or whatever else a client has registered.
 */
final class ShuffleFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ShuffleFiles.class);
  private static final Pattern SUBFOLDER = Pattern.compile("[0-9a-f]{2,3}");
  private static final Pattern BLOCK =
      Pattern.compile(
          "(shuffle_|rdd_|broadcast_|taskresult_|temp_|cache_|python_worker_log_|input-|python-stream-)"
              + "[\\w.-]+");

  private ShuffleFiles() {}

  static boolean isBlock(String name) {
    return BLOCK.matcher(name).matches();
  }

  /** Leaves the folders, which applications share. */
  static void deleteMerged(Path folder, String applicationId) {
    Pattern merged =
        Pattern.compile(
            "shuffleMerged_" + Pattern.quote(applicationId) + "(_\\d+){3}\\.(data|index|meta)");
    for (Path subfolder : list(folder, SUBFOLDER)) {
      list(subfolder, merged).forEach(ShuffleFiles::delete);
    }
  }

  /** Also deletes the folders that this empties. */
  static void deleteBlocks(Path folder) {
    for (Path subfolder : list(folder, SUBFOLDER)) {
      if (Files.isDirectory(subfolder, NOFOLLOW_LINKS)) {
        list(subfolder, BLOCK).forEach(ShuffleFiles::delete);
        delete(subfolder);
      }
    }
    delete(folder);
  }

  private static List<Path> list(Path folder, Pattern names) {
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(it -> names.matcher(it.getFileName().toString()).matches()).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("The shuffle files in {} cannot be listed: {}", folder, e.toString());
      return List.of();
    }
  }

  private static void delete(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (DirectoryNotEmptyException e) {
      LOG.debug("{} stays, since it holds files that are not Spark's blocks.", path);
    } catch (IOException e) {
      LOG.warn("{} cannot be deleted: {}", path, e.toString());
    }
  }
}
