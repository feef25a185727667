package io.udfdispatch.shuffle.service.merge;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.udfdispatch.shuffle.service.net.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;

/**
 * What an executor has said of its folders, checked. The service reads, writes and deletes there.
 *
 * @param merging empty if the executor's application does not push
 */
record Registration(List<Path> blockFolders, int subfolders, Optional<Merging> merging) {
  static final int NO_ATTEMPT = -1;

  private static final String MANAGER = "org.apache.spark.shuffle.sort.SortShuffleManager";
  private static final int MOST_FOLDERS = 256;
  private static final int MOST_SUBFOLDERS = 4096;
  private static final Pattern MERGE_FOLDER = Pattern.compile("merge_manager(_\\d{1,9})?");
  private static final Pattern ATTEMPT = Pattern.compile("-1|\\d{1,9}");
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Merged files go to a folder of this name beside each folder of blocks. */
  record Merging(String folder, int attempt) {}

  /** The folders must lie below one of the roots. */
  static Registration of(ExecutorShuffleInfo given, List<Path> roots) {
    checkCount(given.localDirs.length, MOST_FOLDERS, "folders");
    checkCount(given.subDirsPerLocalDir, MOST_SUBFOLDERS, "subfolders in each folder");
    return new Registration(
        Stream.of(given.localDirs).map(folder -> confine(folder, roots)).toList(),
        given.subDirsPerLocalDir,
        merging(given.shuffleManager));
  }

  List<Path> mergeFolders() {
    return merging.stream()
        .flatMap(it -> blockFolders.stream().map(folder -> folder.resolveSibling(it.folder())))
        .toList();
  }

  /** Holds only what was checked. */
  ExecutorShuffleInfo forSpark() {
    String details = ":{\"mergeDir\":\"%s\",\"attemptId\":\"%s\"}";
    return new ExecutorShuffleInfo(
        blockFolders.stream().map(Path::toString).toArray(String[]::new),
        subfolders,
        MANAGER + merging.map(it -> details.formatted(it.folder(), it.attempt())).orElse(""));
  }

  private static void checkCount(int count, int most, String things) {
    if (count < 1 || count > most) {
      throw new Refusal("An executor has from 1 to %s %s, not %s.".formatted(most, things, count));
    }
  }

  private static Path confine(String given, List<Path> roots) {
    return realFolder(given)
        .filter(folder -> roots.stream().anyMatch(root -> isBelow(root, folder)))
        .orElseThrow(
            () ->
                new Refusal(
                    "%s is no folder below the service's shuffleDirectories, %s."
                        .formatted(Names.quote(given), roots)));
  }

  private static Optional<Path> realFolder(String given) {
    try {
      Path folder = Path.of(given);
      Path parent = folder.getParent();
      if (parent == null || !folder.isAbsolute()) {
        return Optional.empty();
      }
      // The folder itself may not be a link: its merge folder would be beside the wrong end.
      return Optional.of(parent.toRealPath().resolve(folder.getFileName()).normalize())
          .filter(real -> Files.isDirectory(real, NOFOLLOW_LINKS));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private static boolean isBelow(Path root, Path folder) {
    try {
      Path real = root.toRealPath();
      return folder.startsWith(real) && !folder.equals(real);
    } catch (IOException e) {
      return false;
    }
  }

  private static Optional<Merging> merging(String manager) {
    int colon = manager.indexOf(':');
    if (colon < 0) {
      return Optional.empty();
    }
    try {
      // This ignores what follows the object, as it must: Spark closes it with two braces.
      JsonNode details = JSON.readTree(manager.substring(colon + 1));
      String folder = details.path("mergeDir").asText();
      String attempt = details.path("attemptId").asText(Integer.toString(NO_ATTEMPT));
      if (MERGE_FOLDER.matcher(folder).matches() && ATTEMPT.matcher(attempt).matches()) {
        return Optional.of(new Merging(folder, Integer.parseInt(attempt)));
      }
    } catch (JsonProcessingException e) {
      throw unreadable(manager);
    }
    throw unreadable(manager);
  }

  private static Refusal unreadable(String manager) {
    return new Refusal(
        "The shuffle manager must end like :{\"mergeDir\":\"merge_manager\"}, and is %s."
            .formatted(Names.quote(manager)));
  }
}
