package io.udfdispatch.container.deploy;

import io.udfdispatch.support.Deadline;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.felix.fileinstall.ArtifactInstaller;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.hooks.bundle.CollisionHook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives the changes that File Install finds in the folder. File Install does not install the
 * jars itself, because it gives up a running bundle for a jar that does not start, and refreshes
 * bundles that have open sessions.
 *
 * <p>Jars and settings have a thread each, so that settings still apply while a dispatcher drains.
 * Create this before File Install starts.
 */
public final class DeployFolder implements ArtifactInstaller, AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.deploy");

  /** Longer than File Install's poll, which reports a file again while it is being rewritten. */
  private static final Duration QUIET = Duration.ofMillis(700);

  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration FIRST_PASS = Duration.ofSeconds(30);

  private final Threads threads = new Threads("deploy");
  private final Thread jarThread = threads.create("jars", this::deployJars);
  private final CompletableFuture<Boolean> firstPass = new CompletableFuture<>();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final AtomicBoolean otherBundlesChanged = new AtomicBoolean();

  /** The reported files, each with the time from which it counts as completely written. */
  private final Map<Path, Deadline> changedJars = new ConcurrentSkipListMap<>();

  private final Map<Path, Deadline> changedTexts = new ConcurrentSkipListMap<>();
  private final JarFiles jars;
  private final ConfigurationFiles configurations;
  private final SpecificationFiles specifications;
  private volatile boolean open;

  public DeployFolder(BundleContext context) throws IOException {
    jars = new JarFiles(context, threads);
    configurations = new ConfigurationFiles(context);
    specifications = new SpecificationFiles(context);
    context.addBundleListener((SynchronousBundleListener) this::onBundleEvent);
    // A rebuilt jar has the name and version of the bundle that it replaces.
    CollisionHook allowDuplicates =
        (operation, target, duplicates) -> duplicates.removeIf(any -> isJarThread());
    context.registerService(CollisionHook.class, allowDuplicates, null);
    context.registerService(
        ArtifactInstaller.class,
        this,
        FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, Integer.MAX_VALUE)));
  }

  /** Call once the platform has started. Returns when the jars found so far are deployed. */
  public void open() {
    open = true;
    configurations.checkNames();
    threads.start("settings", this::applyTexts);
    jarThread.start();
    if (!Deadline.after(FIRST_PASS).await(firstPass)) {
      LOG.warn("A deployed bundle is still starting after {}.", Words.duration(FIRST_PASS));
    }
  }

  @Override
  public boolean canHandle(File file) {
    return true;
  }

  /** File Install reports a new file only once it has stopped changing. */
  @Override
  public void install(File file) {
    if (file.getName().endsWith(".jar")) {
      changedJars.put(file.toPath(), Deadline.after(open ? QUIET : Duration.ZERO));
    } else if (open) {
      changedTexts.put(file.toPath(), Deadline.after(Duration.ZERO));
    } else {
      // The bundles that start after File Install must find their settings.
      applyText(file.toPath());
    }
  }

  /** File Install reports a change at once, even if an editor has only just emptied the file. */
  @Override
  public void update(File file) {
    Map<Path, Deadline> changed = file.getName().endsWith(".jar") ? changedJars : changedTexts;
    changed.put(file.toPath(), Deadline.after(QUIET));
  }

  @Override
  public void uninstall(File file) {
    update(file);
  }

  private static List<Path> takeQuietFiles(Map<Path, Deadline> changed) {
    return changed.entrySet().stream()
        .filter(each -> each.getValue().hasPassed())
        .filter(each -> changed.remove(each.getKey(), each.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void applyTexts() {
    while (!Deadline.after(POLL).await(closed)) {
      takeQuietFiles(changedTexts).forEach(this::applyText);
      configurations.checkNames();
    }
  }

  private void applyText(Path file) {
    try {
      if (file.toString().endsWith(".cfg")) {
        configurations.changed(file);
      } else {
        specifications.changed(file);
      }
    } catch (Exception e) {
      report(file.getFileName() + " could not be applied. Touch it to try again.", e);
    }
  }

  private void deployJars() {
    do {
      try {
        List<Path> files = takeQuietFiles(changedJars);
        if (!files.isEmpty() || otherBundlesChanged.getAndSet(false) || jars.refresh()) {
          jars.apply(files);
        }
      } catch (BundleException | RuntimeException e) {
        report("The deploy folder could not be applied in full. Touch a jar to try again.", e);
      }
      firstPass.complete(true);
    } while (!Deadline.after(POLL).await(closed));
  }

  private void report(String message, Exception failure) {
    if (!closed.isDone()) {
      LOG.error("{}", message, failure);
    }
  }

  private boolean isJarThread() {
    return Thread.currentThread().equals(jarThread);
  }

  private void onBundleEvent(BundleEvent event) {
    int type = event.getType();
    if (type == BundleEvent.STOPPING
        && event.getBundle().getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
      stopThreads();
    } else if ((type == BundleEvent.INSTALLED || type == BundleEvent.UNINSTALLED)
        && !isJarThread()) {
      // A jar that was refused may work now, for example after an install in the shell.
      otherBundlesChanged.set(true);
    }
  }

  /** Without the interrupt, the framework would wait for ever for an activator that hangs. */
  private void stopThreads() {
    closed.complete(true);
    jarThread.interrupt();
  }

  @Override
  public void close() {
    stopThreads();
    threads.awaitEnd();
  }
}
