package io.udfdispatch.cli.log;

import java.util.function.Consumer;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;

/** While stderr and the shell share a terminal, has the shell print the log above its prompt. */
public final class PromptLog {
  /** A service that takes whole lines. */
  private static final String PRINTER =
      "(&(objectClass=java.util.function.Consumer)(io.udfdispatch.container.printer=true))";

  private PromptLog() {}

  public static void follow(BundleContext context) {
    // Which bin/udf sets if stderr is a terminal.
    if (Integer.getInteger("udf.progress.width") == null) {
      return;
    }
    try {
      context.addServiceListener(event -> onEvent(context, event), PRINTER);
    } catch (InvalidSyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("unchecked") // The service's property stands for its type argument.
  private static void onEvent(BundleContext context, ServiceEvent event) {
    ServiceLog.printThrough(
        event.getType() == ServiceEvent.REGISTERED
            ? (Consumer<String>) context.getService(event.getServiceReference())
            : null);
  }
}
