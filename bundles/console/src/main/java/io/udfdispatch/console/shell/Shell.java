package io.udfdispatch.console.shell;

import io.udfdispatch.console.activity.FailureLog;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.console.page.PageAddress;
import io.udfdispatch.console.swap.Swaps;
import io.udfdispatch.support.Threads;
import java.util.ArrayList;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/** Offers the commands as services. */
public final class Shell implements AutoCloseable {
  private final Swaps swaps;
  private final List<ServiceRegistration<?>> registrations = new ArrayList<>();

  public Shell(
      BundleContext context,
      Host host,
      Metrics metrics,
      FailureLog failures,
      PageAddress address,
      Threads threads) {
    swaps = new Swaps(context, host, threads);
    List<Action> actions =
        List.of(
            new DispatchersAction(host),
            new SpecificationsAction(host),
            new ExplainAction(host),
            new WorkersAction(host),
            new SessionsAction(host),
            new FunctionsAction(metrics),
            new LogsAction(host, failures),
            new PageAction(address),
            new SettingsAction(host),
            new CancelAction(host),
            new ReleaseAction(host),
            new SetAction(host, context),
            new SwapAction(swaps));

    for (Action action : actions) {
      registrations.add(
          context.registerService(
              Object.class, action, FrameworkUtil.asDictionary(action.serviceProperties())));
    }
  }

  @Override
  public void close() {
    registrations.forEach(ServiceRegistration::unregister);
    swaps.close();
  }
}
