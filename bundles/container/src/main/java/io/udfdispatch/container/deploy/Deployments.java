package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.udfdispatch.support.Causes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/**
 * Brings the framework in line with the folder's jars. Whatever lacked something is tried again
 * with each change, so the order in which jars arrive does not matter. For one thread.
 */
final class Deployments {
  /** The calls that may take long. */
  interface Lifecycle {
    /** Runs a foreign activator, and may be interrupted. */
    void start(Bundle bundle) throws BundleException;

    /** Uninstalls on another thread, since a dispatcher drains first. */
    void retire(Bundle dispatcher, String fileName);
  }

  private final BundleContext context;
  private final Path copies;
  private final Lifecycle lifecycle;
  private final BuiltIns builtIns;
  private final Refresher refresher;
  private final Map<Path, Deployment> byFile = new TreeMap<>();
  private long lastCopy;

  Deployments(BundleContext context, Path copies, Lifecycle lifecycle) {
    this.context = context;
    this.copies = copies;
    this.lifecycle = lifecycle;
    builtIns = new BuiltIns(context);
    refresher = new Refresher(context, this::restartLater);
  }

  boolean hasRefreshWaiting() {
    return refresher.isWaiting();
  }

  void refresh() throws BundleException {
    refresher.refreshWhatIsSafe();
    if (!refresher.isWaiting()) {
      startAll();
    }
  }

  void reconcile(Collection<Path> changed) throws BundleException {
    List<Deployment> removed = new ArrayList<>();
    for (Path file : changed) {
      if (Files.exists(file)) {
        read(file);
      } else if (byFile.containsKey(file)) {
        Deployment gone = byFile.remove(file);
        removed.add(gone);
        // File Install reports the new name of a renamed file later than the old.
        if (gone.hasBundle()) {
          gone.installed().copiesBeside(file).stream()
              .filter(other -> !byFile.containsKey(other))
              .forEach(this::read);
        }
      }
    }
    removed.forEach(each -> each.want(null));
    removed.stream().filter(each -> !each.hasBundle()).forEach(Deployment::forgetBundle);
    removed.removeIf(each -> !each.hasBundle() || followRename(each));
    select(each -> each.wanted != null && each.isUp()).forEach(Deployments::skipIfSame);

    // An application goes before its successor comes, and a dispatcher after.
    List<Deployment> dispatchers =
        removed.stream().filter(each -> Bundles.isDispatcher(each.bundle())).toList();
    removed.removeAll(dispatchers);
    try {
      for (Deployment each : removed) {
        LOG.info("Uninstalled {}, since {} is gone.", uninstall(each), each.fileName);
      }
      bringUpWanted();
    } finally {
      // They are off the books, so no later pass would see to them.
      for (Deployment each : dispatchers) {
        lifecycle.retire(each.bundle(), each.fileName);
        each.forgetBundle();
      }
    }
  }

  private void bringUpWanted() throws BundleException {
    for (Deployment each : select(each -> each.wanted != null && !each.isUp())) {
      install(each);
    }
    updateAll();
    refresher.refreshWhatIsSafe();
    startAll();
    builtIns.makeWayFor(select(Deployment::isUp).stream().map(Deployment::bundle).toList());
  }

  private List<Deployment> select(Predicate<Deployment> which) {
    return byFile.values().stream().filter(which).toList();
  }

  private void read(Path file) {
    String name = String.valueOf(file.getFileName());
    Deployment deployment = byFile.computeIfAbsent(file, unknown -> new Deployment(name));
    try {
      Path copy =
          copies.resolve("%d-%.50s".formatted(++lastCopy, name.replaceAll("[^\\w.-]", "_")));
      deployment.want(StagedJar.of(file, copy));
    } catch (Refusal e) {
      deployment.refuse(e);
    }
  }

  /** A bundle passes to another file that has its name and version. */
  private boolean followRename(Deployment gone) {
    for (Map.Entry<Path, Deployment> each : byFile.entrySet()) {
      Deployment heir = each.getValue();
      if (heir.wanted != null && !heir.hasBundle() && heir.wanted.hasIdentityOf(gone.bundle())) {
        LOG.info("{} now comes from {}.", Bundles.describe(gone.bundle()), heir.fileName);
        gone.fileName = heir.fileName;
        gone.want(heir.wanted);
        each.setValue(gone);
        return true;
      }
    }
    return false;
  }

  private static void skipIfSame(Deployment deployment) {
    if (requireNonNull(deployment.wanted).hasContentOf(deployment.installed().copy())) {
      deployment.want(null);
    }
  }

  private static String uninstall(Deployment deployment) throws BundleException {
    Bundle bundle = deployment.bundle();
    deployment.forgetBundle();
    bundle.uninstall();
    return Bundles.describe(bundle);
  }

  private boolean admits(Deployment deployment) {
    StagedJar jar = requireNonNull(deployment.wanted);
    if (builtIns.forbid(jar)) {
      deployment.complain(
          "the container has its own %s, and only a dispatcher's bundle can be swapped. Remove it."
              .formatted(jar.symbolicName()));
      return false;
    }
    for (Deployment other : select(each -> !each.equals(deployment) && each.hasBundle())) {
      if (jar.hasIdentityOf(other.bundle())) {
        deployment.complain(
            "%s is deployed already, from %s. Remove one of them.".formatted(jar, other.fileName));
        return false;
      }
    }
    return true;
  }

  private void install(Deployment deployment) throws BundleException {
    if (deployment.hasBundle()) {
      uninstall(deployment);
    }
    if (!admits(deployment)) {
      return;
    }
    StagedJar jar = requireNonNull(deployment.wanted);
    String others =
        Bundles.named(context, jar.symbolicName()).stream()
            .filter(other -> other.getState() == Bundle.ACTIVE && !jar.hasIdentityOf(other))
            .map(
                other ->
                    (other.getVersion().compareTo(jar.version()) > 0 ? "the newer " : "")
                        + other.getVersion())
            .collect(joining(" and "));
    try {
      deployment.become(jar.install(context));
      deployment.news =
          "Installed %s from %s%s."
              .formatted(jar, deployment.fileName, others.isEmpty() ? "" : ", beside " + others);
    } catch (Refusal e) {
      deployment.refuse(e);
    }
  }

  private void updateAll() throws BundleException {
    List<Deployment> updates = new ArrayList<>(select(each -> each.wanted != null && each.isUp()));
    updates.removeIf(each -> !admits(each));
    // One that fails stays as it is, which the others have then to be tried against.
    while (!updates.isEmpty()) {
      Map<Bundle, StagedJar> jars = new LinkedHashMap<>();
      updates.forEach(each -> jars.put(each.bundle(), requireNonNull(each.wanted)));
      Map<Bundle, String> objections = Trial.objections(context, jars);
      refresher.refreshWhatIsSafe();
      if (objections.isEmpty()) {
        break;
      }
      for (Deployment each : List.copyOf(updates)) {
        if (objections.containsKey(each.bundle())) {
          each.complain(objections.get(each.bundle()));
          updates.remove(each);
        }
      }
    }
    // Libraries may need one another. The rest go one by one, so that none is down for long.
    List<Deployment> libraries =
        updates.stream().filter(each -> requireNonNull(each.wanted).exportsPackages()).toList();
    updates.removeAll(libraries);
    update(libraries);
    for (Deployment each : updates) {
      update(List.of(each));
    }
  }

  private void update(List<Deployment> group) throws BundleException {
    List<Deployment> dispatchers =
        group.stream().filter(each -> Bundles.isDispatcher(each.bundle())).toList();
    List<Deployment> updated = new ArrayList<>();
    for (Deployment each : group) {
      StagedJar jar = requireNonNull(each.wanted);
      LOG.info("Replacing {} in place, since {} has changed.", each.installed(), each.fileName);
      try {
        Bundles.stop(each.bundle());
        jar.update(each.bundle());
        updated.add(each);
      } catch (Refusal e) {
        goBack(each, e);
      }
    }
    refresher.refreshWhatIsSafe();
    for (Deployment each : updated) {
      try {
        start(each.bundle());
        if (dispatchers.contains(each) && !Bundles.isWorkingDispatcher(context, each.bundle())) {
          throw new Refusal("its dispatcher does not come up.");
        }
        each.become(each.bundle());
        LOG.info("Updated to {} from {}.", each.installed(), each.fileName);
      } catch (Refusal e) {
        goBack(each, e);
      }
    }
  }

  private void goBack(Deployment deployment, Refusal refusal) throws BundleException {
    try {
      Bundles.stop(deployment.bundle());
      deployment.installed().update(deployment.bundle());
      start(deployment.bundle());
    } catch (Refusal again) {
      LOG.error("{} cannot come back: {}", uninstall(deployment), again.getMessage());
    }
    deployment.refuse(refusal);
  }

  private void restartLater(Bundle bundle) {
    for (Deployment each : select(each -> each.hasBundle() && each.bundle().equals(bundle))) {
      each.news = "Restarted %s, since what it uses has changed.".formatted(each.installed());
    }
  }

  private void startAll() throws BundleException {
    for (Deployment each : select(each -> each.hasBundle() && !each.isUp())) {
      if (!Bundles.wiring(context).resolveBundles(List.of(each.bundle()))) {
        each.complain(Needs.of(each.bundle(), Bundles.wiring(context), List.of()));
        continue;
      }
      try {
        start(each.bundle());
        each.announceStart();
      } catch (Refusal e) {
        uninstall(each);
        each.refuse(e);
      }
    }
  }

  private void start(Bundle bundle) throws Refusal {
    try {
      if (!Bundles.isFragment(bundle)) {
        lifecycle.start(bundle);
      }
    } catch (BundleException e) {
      throw new Refusal(
          e.getType() == BundleException.RESOLVE_ERROR
              ? Needs.of(bundle, Bundles.wiring(context), List.of())
              : "its activator threw " + Causes.root(e) + ".");
    }
  }
}
