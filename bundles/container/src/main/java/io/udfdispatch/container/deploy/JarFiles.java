package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.installer.BundleJar;
import io.udfdispatch.installer.Bundles;
import io.udfdispatch.installer.Installer;
import io.udfdispatch.installer.UnusableJarException;
import io.udfdispatch.support.Threads;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/**
 * Keeps one bundle for each jar of the folder. A jar that lacked something is tried again with each
 * change, so the order in which jars arrive does not matter. Used by one thread.
 */
final class JarFiles {
  private static final String LOCATION = "deploy:";

  /** A bundle, and the jar as it was when the bundle was installed. */
  private record Deployment(Bundle bundle, BundleJar jar) {}

  /** A running bundle, and the one that is installed beside it to replace it. */
  private record Update(Bundle old, Deployment successor) {}

  private final BundleContext context;
  private final Threads threads;
  private final Installer installer;
  private final BuiltIns builtIns;
  private final Refresher refresher;
  private final Set<Path> known = new TreeSet<>();
  private final Map<Path, Deployment> deployed = new TreeMap<>();

  /** The files whose present content is not installed, but may yet be. */
  private final Set<Path> pending = new TreeSet<>();

  /** The deployed bundles that wait to be started, each with the line to log then. */
  private final Map<Bundle, String> unstarted = new HashMap<>();

  private final Map<Path, String> lastErrors = new HashMap<>();
  private long installs;

  JarFiles(BundleContext context, Threads threads) {
    this.context = context;
    this.threads = threads;
    installer = new Installer(context, LOG);
    builtIns = new BuiltIns(context);
    refresher = new Refresher(context, this::stopForRefresh);
  }

  static boolean isDeployed(Bundle bundle) {
    return bundle.getLocation().startsWith(LOCATION);
  }

  /**
   * Returns whether any bundle was refreshed. Those that ran are started again at once, since a
   * pending jar would otherwise replace them without a check.
   */
  boolean refresh() throws BundleException {
    boolean refreshed = refresher.refreshWhatIsSafe();
    if (refreshed) {
      forgetUninstalled();
      startAll();
    }
    return refreshed;
  }

  /** The operator may have uninstalled a bundle in the shell. */
  private void forgetUninstalled() {
    deployed.values().removeIf(each -> each.bundle().getState() == Bundle.UNINSTALLED);
    unstarted.keySet().removeIf(bundle -> bundle.getState() == Bundle.UNINSTALLED);
  }

  private void stopForRefresh(Bundle bundle) {
    unstarted.put(
        bundle, "Restarted " + Bundles.describe(bundle) + ", since what it uses has changed.");
    installer.stop(bundle);
  }

  /** Looks at these files as they are now, whether they were added, changed or removed. */
  void apply(Collection<Path> changed) throws BundleException {
    forgetUninstalled();
    known.addAll(changed);
    pending.addAll(changed);
    List<Deployment> removed = takeRemoved();
    try {
      List<BundleJar> jars = readPending(removed);
      // An application stops before its successor starts, and a dispatcher afterwards.
      for (Deployment each : List.copyOf(removed)) {
        if (!Bundles.isDispatcher(each.bundle())) {
          removed.remove(each);
          each.bundle().uninstall();
          LOG.info("Uninstalled {}, since {} is gone.", each.jar(), name(each.jar()));
        }
      }
      replaceAll(installAll(jars));
      refresher.refreshWhatIsSafe();
      startAll();
      builtIns.makeWayFor(deployed.values().stream().map(Deployment::bundle).toList());
    } finally {
      removed.forEach(each -> threads.start("drain", () -> drain(each)));
    }
  }

  private List<Deployment> takeRemoved() {
    List<Deployment> removed = new ArrayList<>();
    for (Path file : pending.stream().filter(each -> !Files.exists(each)).toList()) {
      pending.remove(file);
      known.remove(file);
      lastErrors.remove(file);
      Deployment gone = deployed.remove(file);
      if (gone != null) {
        removed.add(gone);
        addUnreportedJars(file.resolveSibling(""));
      }
    }
    return removed;
  }

  /** File Install reports the new name of a renamed file later than the old one. */
  private void addUnreportedJars(Path folder) {
    for (File file : requireNonNullElse(folder.toFile().listFiles(File::isFile), new File[0])) {
      if (file.getName().matches("[^.].*[.]jar") && known.add(file.toPath())) {
        pending.add(file.toPath());
      }
    }
  }

  /** Returns the jars to install. A renamed jar keeps its bundle, which leaves {@code removed}. */
  private List<BundleJar> readPending(List<Deployment> removed) {
    List<BundleJar> jars = new ArrayList<>();
    for (Path file : List.copyOf(pending)) {
      try {
        BundleJar jar = BundleJar.read(file);
        for (Deployment gone : List.copyOf(removed)) {
          if (jar.hasNameAndVersionOf(gone.bundle()) && deployed.putIfAbsent(file, gone) == null) {
            removed.remove(gone);
            LOG.info("{} now comes from {}.", jar, name(jar));
          }
        }
        Deployment current = deployed.get(file);
        if (current != null && current.jar().checksums().equals(jar.checksums())) {
          accept(new Deployment(current.bundle(), jar));
        } else {
          jars.add(jar);
        }
      } catch (UnusableJarException e) {
        pending.remove(file);
        logRefusal(file, e);
      }
    }
    return jars;
  }

  /** Installs all before any is resolved, since they may need one another. */
  private List<Update> installAll(List<BundleJar> jars) throws BundleException {
    List<Update> updates = new ArrayList<>();
    for (BundleJar jar : jars) {
      try {
        builtIns.checkNotProtected(jar);
        checkNoDuplicate(jar, updates);
        Deployment fresh =
            new Deployment(jar.install(context, LOCATION + ++installs + "-" + name(jar)), jar);
        Deployment current = deployed.get(jar.file());
        if (current != null && !unstarted.containsKey(current.bundle())) {
          updates.add(new Update(current.bundle(), fresh));
          continue;
        }
        if (current != null) {
          installer.moveDataFiles(current.bundle(), fresh.bundle());
          current.bundle().uninstall();
        }
        accept(fresh);
        unstarted.put(
            fresh.bundle(),
            "Installed %s from %s%s.".formatted(jar, name(jar), otherVersions(jar)));
      } catch (UnusableJarException e) {
        logRefusal(jar.file(), e);
      }
    }
    return updates;
  }

  private void checkNoDuplicate(BundleJar jar, List<Update> updates) throws UnusableJarException {
    List<Deployment> others = new ArrayList<>(deployed.values());
    others.remove(deployed.get(jar.file()));
    updates.forEach(update -> others.add(update.successor()));
    for (Deployment other : others) {
      if (jar.hasNameAndVersionOf(other.bundle())) {
        throw new UnusableJarException(
            "%s is deployed already, from %s. Remove one of them."
                .formatted(jar, name(other.jar())));
      }
    }
  }

  private String otherVersions(BundleJar jar) {
    String others =
        Bundles.named(context, jar.symbolicName()).stream()
            .filter(other -> other.getState() == Bundle.ACTIVE && !jar.hasNameAndVersionOf(other))
            .map(Bundle::getVersion)
            .map(version -> (version.compareTo(jar.version()) > 0 ? "the newer " : "") + version)
            .collect(joining(" and "));
    return others.isEmpty() ? "" : ", beside " + others;
  }

  /** Libraries go first, so that the others are resolved against the versions that stay. */
  private void replaceAll(List<Update> updates) throws BundleException {
    updates.sort(comparing(update -> update.successor().jar().exports().isEmpty()));
    List<Bundle> leaving = new ArrayList<>(updates.stream().map(Update::old).toList());
    for (Update update : updates) {
      Bundle successor = update.successor().bundle();
      BundleJar jar = update.successor().jar();
      try {
        installer.resolve(successor, leaving);
        // If it fails from here on, only a change of the file makes another try worthwhile.
        pending.remove(jar.file());
        LOG.info(
            "Replacing {} in place, since {} has changed.",
            Bundles.describe(update.old()),
            name(jar));
        installer.replace(update.old(), successor);
        accept(update.successor());
        LOG.info("Updated to {} from {}.", jar, name(jar));
      } catch (UnusableJarException e) {
        if (successor.getState() != Bundle.UNINSTALLED) {
          successor.uninstall();
        }
        logRefusal(jar.file(), e);
      }
      leaving.remove(update.old());
    }
  }

  private void startAll() throws BundleException {
    for (Deployment each : List.copyOf(deployed.values())) {
      if (!unstarted.containsKey(each.bundle())) {
        continue;
      }
      try {
        installer.resolve(each.bundle(), List.of());
        installer.start(each.bundle());
        LOG.info("{}", unstarted.remove(each.bundle()));
        lastErrors.remove(each.jar().file());
        if (Bundles.isDispatcher(each.bundle())
            && !Bundles.isWorkingDispatcher(context, each.bundle())) {
          // It stays installed, since it may only lack a setting.
          LOG.error(
              "The dispatcher of {} does not come up. The lines above say why.", name(each.jar()));
        }
      } catch (UnusableJarException e) {
        // One that does not resolve stays installed, and waits for what it lacks.
        if (each.bundle().getState() != Bundle.INSTALLED) {
          each.bundle().uninstall();
        }
        logRefusal(each.jar().file(), e);
      }
    }
  }

  private void accept(Deployment deployment) {
    deployed.put(deployment.jar().file(), deployment);
    pending.remove(deployment.jar().file());
  }

  private static void drain(Deployment dispatcher) {
    LOG.info("Draining {}, since {} is gone.", dispatcher.jar(), name(dispatcher.jar()));
    try {
      dispatcher.bundle().uninstall();
      LOG.info("Uninstalled {}.", dispatcher.jar());
    } catch (BundleException e) {
      LOG.error("{} could not be uninstalled.", dispatcher.jar(), e);
    } catch (IllegalStateException e) {
      LOG.debug("The bundle or the whole container has gone meanwhile.", e);
    }
  }

  /** Logs each reason once for each version of the file, however often that is tried again. */
  private void logRefusal(Path file, UnusableJarException refusal) {
    String error = file.toFile().lastModified() + " " + refusal.getMessage();
    if (error.equals(lastErrors.put(file, error))) {
      return;
    }
    Deployment old = deployed.get(file);
    LOG.error(
        "Cannot use {}: {}{}{}",
        file.getFileName(),
        refusal.getMessage(),
        refusal.getCause() instanceof IOException ? " Fix that, then touch the file to retry." : "",
        old != null && old.bundle().getState() == Bundle.ACTIVE ? " " + old.jar() + " stays." : "");
  }

  private static Path name(BundleJar jar) {
    return jar.file().getFileName();
  }
}
