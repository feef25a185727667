package io.udfdispatch.container.deploy;

import static io.udfdispatch.container.deploy.DeployFolder.LOG;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** One jar of the folder: what is installed of it, what is to be, and what has been said of it. */
final class Deployment {
  String fileName;

  /** What the file holds, if that is a bundle and is not yet installed. */
  @Nullable StagedJar wanted;

  /** What to log once the bundle has started. Null unless it is waiting to be started. */
  @Nullable String news;

  private @Nullable Bundle bundle;
  private @Nullable StagedJar installed;
  private @Nullable String complaint;

  Deployment(String fileName) {
    this.fileName = fileName;
  }

  /** An operator may have uninstalled it in the shell. */
  boolean hasBundle() {
    return bundle != null && bundle.getState() != Bundle.UNINSTALLED;
  }

  /** Whether it has a bundle that has come up. */
  boolean isUp() {
    return hasBundle() && news == null;
  }

  Bundle bundle() {
    return requireNonNull(bundle);
  }

  StagedJar installed() {
    return requireNonNull(installed);
  }

  /** The file has changed, to this or to something useless. */
  void want(@Nullable StagedJar jar) {
    if (wanted != null) {
      wanted.delete();
    }
    wanted = jar;
    if (jar != null) {
      complaint = null;
    }
  }

  /** What was wanted is now installed as this bundle. */
  void become(Bundle now) {
    forgetBundle();
    bundle = now;
    installed = wanted;
    wanted = null;
  }

  void forgetBundle() {
    if (installed != null) {
      installed.delete();
    }
    bundle = null;
    installed = null;
    news = null;
  }

  void announceStart() {
    LOG.info("{}", news);
    news = null;
    if (wanted == null) {
      complaint = null;
    }
  }

  /** Says each thing once, however often the jar is tried again. */
  void complain(String reason) {
    if (!reason.equals(complaint)) {
      complaint = reason;
      LOG.error(
          "Cannot use {}: {}{}",
          fileName,
          reason,
          isUp() ? " " + Bundles.describe(bundle()) + " stays." : "");
    }
  }

  /** The jar is not tried again until the file changes. */
  void refuse(Refusal refusal) {
    want(null);
    complain(String.valueOf(refusal.getMessage()));
  }
}
