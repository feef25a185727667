package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.container.Services;
import io.udfdispatch.spi.Configurable;
import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.textfiles.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import org.apache.felix.fileinstall.ArtifactInstaller;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ConfigurationListener;

/**
 * Passes each PID.cfg to File Install's own reader, so that it means what it would in Karaf, and
 * logs what has changed. The reader gets a checked copy: it would misread text that is not plain
 * UTF-8, and it locks the settings of a read-only file against {@code udf:set}.
 */
final class ConfigurationFiles {
  private static final int MOST_BYTES = 1 << 20;
  private static final Duration DELIVERY = Duration.ofSeconds(30);
  private static final String MARKER = "io.udfdispatch.container.marker";
  private static final String READER = "(objectClass=org.osgi.service.cm.ConfigurationListener)";

  private final BundleContext context;
  private final Path copies;

  /** The texts that {@link #checkNames} has not seen yet, by file name. */
  private final NavigableMap<String, String> unchecked = new ConcurrentSkipListMap<>();

  ConfigurationFiles(BundleContext context) throws IOException {
    this.context = context;
    copies = Files.createDirectories(context.getDataFile("copies").toPath());
  }

  void changed(Path file) throws Exception {
    String name = String.valueOf(file.getFileName());
    Path copy = copies.resolve(name);
    Map<String, String> before = Services.settings(context);
    try {
      ArtifactInstaller reader =
          Services.all(context, ArtifactInstaller.class, READER).stream()
              .findFirst()
              .orElseThrow(
                  () ->
                      new RefusedException(
                          "Config Admin is stopped. Start it, then touch the file."));
      if (Files.exists(file)) {
        String text = read(file);
        install(reader, Files.writeString(copy, text));
        awaitDelivery();
        LOG.info("Read {}{}.", name, changesSince(before));
        unchecked.put(name, text);
      } else if (Files.deleteIfExists(copy)) {
        reader.uninstall(copy.toFile());
        awaitDelivery();
        LOG.info("Removed {}{}.", name, changesSince(before));
      }
    } catch (RefusedException e) {
      LOG.error("Cannot use {}: {} No setting has changed.", name, e.getMessage());
    }
  }

  private static void install(ArtifactInstaller reader, Path copy) {
    try {
      reader.install(copy.toFile());
    } catch (Exception e) {
      throw new RefusedException("it is not lines of NAME = VALUE (" + e.getMessage() + ").");
    }
  }

  private static String read(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new RefusedException("it is not a plain file.");
    }
    try (InputStream content = Files.newInputStream(file)) {
      byte[] bytes = content.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new RefusedException("it is larger than " + Words.bytes(MOST_BYTES) + ".");
      }
      return decode(bytes);
    } catch (CharacterCodingException e) {
      throw new RefusedException("it is not text in UTF-8. Save it as that.");
    } catch (IOException e) {
      throw new RefusedException(
          "it cannot be read (" + e + "). Fix that, then touch the file to retry.");
    }
  }

  private static String decode(byte[] bytes) throws CharacterCodingException {
    String text = TextFiles.decode(bytes);
    if (text.indexOf(0) >= 0) {
      throw new CharacterCodingException();
    }
    return text;
  }

  /** Config Admin delivers changes in order, so once a marker arrives, all earlier ones have. */
  private void awaitDelivery() throws IOException {
    CompletableFuture<Boolean> arrived = new CompletableFuture<>();
    ConfigurationListener listener =
        event -> {
          if (event.getPid().equals(MARKER)) {
            arrived.complete(true);
          }
        };
    ServiceReference<ConfigurationAdmin> admin =
        context.getServiceReference(ConfigurationAdmin.class);
    ServiceRegistration<?> registration =
        context.registerService(ConfigurationListener.class, listener, null);
    try {
      Configuration marker = context.getService(admin).getConfiguration(MARKER);
      marker.update(FrameworkUtil.asDictionary(Map.of()));
      marker.delete();
      if (!Deadline.after(DELIVERY).await(arrived)) {
        LOG.warn("A component has not taken its settings in {}.", Words.duration(DELIVERY));
      }
    } finally {
      registration.unregister();
      context.ungetService(admin);
    }
  }

  private String changesSince(Map<String, String> before) {
    String changes =
        Services.settings(context).entrySet().stream()
            .filter(
                now -> !now.getValue().equals(before.getOrDefault(now.getKey(), now.getValue())))
            .map(
                now ->
                    now.getKey()
                        + " is now "
                        + (now.getValue().isEmpty() ? "empty" : now.getValue()))
            .collect(joining("; "));
    return changes.isEmpty() ? "" : ": " + changes;
  }

  /** Call only when all the components that take settings have started. */
  void checkNames() {
    for (Map.Entry<String, String> file; (file = unchecked.pollFirstEntry()) != null; ) {
      warnIfMisnamed(file.getKey(), file.getValue());
    }
  }

  /** Any name may be an application's PID, but that is unlikely if the file has our settings. */
  private void warnIfMisnamed(String name, String text) {
    List<Configurable> owners = Services.all(context, Configurable.class, null);
    if (owners.stream().anyMatch(owner -> name.equals(owner.pid() + ".cfg"))) {
      return;
    }
    for (Configurable owner : owners) {
      for (String setting : owner.defaults().keySet()) {
        if (Pattern.compile("(?m)^\\h*" + Pattern.quote(setting) + "\\h*[=:]")
            .matcher(text)
            .find()) {
          LOG.warn(
              "{} has {}, which the platform reads only from {}.cfg.", name, setting, owner.pid());
          return;
        }
      }
    }
  }
}
