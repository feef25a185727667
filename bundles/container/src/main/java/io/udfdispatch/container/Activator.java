package io.udfdispatch.container;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.container.deploy.DeployFolder;
import io.udfdispatch.container.shell.GogoShell;
import io.udfdispatch.support.Threads;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.service.condition.Condition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts in two steps. Settings are read as soon as File Install starts. Jars are deployed, and the
 * shell opens, once the launcher has found the platform sound and registered {@link #STARTED}.
 */
public final class Activator implements BundleActivator {
  private static final Logger LOG = LoggerFactory.getLogger("io.udfdispatch.container");

  /** The id of a {@link Condition}. */
  private static final String STARTED = "io.udfdispatch.container.started";

  /** The framework property that is {@code terminal}, {@code lines} or {@code none}. */
  private static final String SHELL = "io.udfdispatch.container.shell";

  private final Threads threads = new Threads("container");
  private @Nullable DeployFolder folder;
  private @Nullable GogoShell shell;

  @Override
  public void start(BundleContext context) throws IOException, InvalidSyntaxException {
    LogBridge.install(context);
    DeployFolder deployFolder = new DeployFolder(context);
    GogoShell gogo = new GogoShell(context);
    folder = deployFolder;
    shell = gogo;
    context.addServiceListener(
        event -> {
          if (event.getType() == ServiceEvent.REGISTERED) {
            threads.start("start", () -> open(context, deployFolder, gogo));
          }
        },
        "(" + Condition.CONDITION_ID + "=" + STARTED + ")");
  }

  private static void open(BundleContext context, DeployFolder folder, GogoShell shell) {
    Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
    try {
      folder.open();
      if (framework.getState() != Bundle.ACTIVE) {
        return;
      }
      String kind = context.getProperty(SHELL);
      Runnable announce = () -> announce(context);
      if ("terminal".equals(kind)) {
        shell.openOnTerminal(announce);
      } else {
        announce.run();
        if ("lines".equals(kind)) {
          shell.openOnLines();
        }
      }
    } catch (IllegalStateException e) {
      // A stop may overtake the start.
      if (framework.getState() == Bundle.ACTIVE) {
        throw e;
      }
    }
  }

  private static void announce(BundleContext context) {
    List<String> dispatchers =
        Services.best(context, DispatcherManager.class).stream()
            .flatMap(manager -> manager.snapshot().factories().stream())
            .map(FactoryInfo::name)
            .distinct()
            .sorted()
            .toList();
    LOG.info(
        "Ready, with {}. Deploy folder: {} Status page: {}",
        String.join(", ", dispatchers),
        context.getProperty("felix.fileinstall.dir"),
        statusPage(context));
  }

  /** The console gives the address with its token, or nothing while it has no port. */
  private static String statusPage(BundleContext context) {
    return Services.all(context, Supplier.class, "(io.udfdispatch.console=page)").stream()
        .flatMap(address -> ((Optional<?>) address.get()).stream())
        .map(String::valueOf)
        .findFirst()
        .orElse("none");
  }

  @Override
  public void stop(BundleContext context) {
    if (shell != null) {
      shell.close();
    }
    if (folder != null) {
      folder.close();
    }
    threads.awaitEnd();
  }
}
