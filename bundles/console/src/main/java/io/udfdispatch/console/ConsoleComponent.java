package io.udfdispatch.console;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.console.activity.FailureLog;
import io.udfdispatch.console.activity.FailureRuns;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.http.AccessTokens;
import io.udfdispatch.console.http.Route;
import io.udfdispatch.console.http.Router;
import io.udfdispatch.console.http.WebServer;
import io.udfdispatch.console.metrics.Metrics;
import io.udfdispatch.console.metrics.Throughput;
import io.udfdispatch.console.page.PageAddress;
import io.udfdispatch.console.page.StatusPage;
import io.udfdispatch.console.shell.Shell;
import io.udfdispatch.console.view.Health;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.activity.ActivityListeners;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the console, and takes it down again.
 *
 * <p>It is no service, and registers its listener by hand. Otherwise the manager's reference to
 * listeners and the console's to the manager would be a cycle.
 */
@Component(configurationPid = ConsoleConfiguration.PID)
@Designate(ocd = ConsoleConfiguration.class)
public final class ConsoleComponent {
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleComponent.class);

  private final Threads threads = new Threads("console");
  private final SystemTimer timer = new SystemTimer(threads);
  private final WebServer server = new WebServer(threads, timer);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Throughput throughput = new Throughput(timer);
  private final LiveSettings<ConsoleSettings> settings;
  private final Metrics metrics;
  private final Map<String, Route> routes;
  private final ServiceRegistration<ActivityListener> listener;
  private final AccessTokens tokens;
  private final ServiceRegistration<?> addressService;
  private final Shell shell;

  @Activate
  public ConsoleComponent(
      @Reference Host host, BundleContext context, Map<String, Object> properties) {
    LiveSettings<ConsoleSettings> live =
        new LiveSettings<>(
            context,
            ConsoleConfiguration.PID,
            ConsoleConfiguration.class,
            ConsoleSettings::of,
            properties,
            checked -> new ListeningSettings(checked, server));
    settings = live;
    FailureLog failures = new FailureLog();
    FailureRuns runs = new FailureRuns(timer, () -> live.get().healthRule());
    Health health = new Health(host, runs);
    metrics = new Metrics(host, health::isGood, context.getProperty(Constants.FRAMEWORK_UUID));
    routes =
        Routes.of(new StatusPage(host, health, failures, throughput, metrics), metrics, health);
    ActivityListeners parts = new ActivityListeners(List.of(metrics.listener(), failures, runs));
    listener = context.registerService(ActivityListener.class, parts, null);
    tokens = new AccessTokens(() -> live.get().tokenFile());
    PageAddress address = new PageAddress(server, tokens);
    addressService = address.register(context);
    shell = new Shell(context, host, metrics, failures, address, threads);
    serve();
    threads.start("sampler", this::sample);
  }

  @Modified
  void configure(Map<String, Object> properties) {
    settings.update(properties);
    serve();
  }

  private void serve() {
    ConsoleSettings now = settings.get();
    server.serve(now.address(), new Router(now.hostNames(), tokens, routes));
    tokens.problem().ifPresent(problem -> LOG.error("{}", problem));
    server
        .problem()
        .ifPresent(
            problem -> LOG.error("{}", ListeningSettings.refusal(problem, server.address())));
  }

  /** Has a thread of its own, since a snapshot calls dispatchers, and may run a program. */
  private void sample() {
    try {
      do {
        try {
          metrics.refresh();
          throughput.record(metrics.totals());
        } catch (RuntimeException e) {
          LOG.warn("The console could not read the platform's state.", e);
        }
        server.retry();
      } while (!stopped.await(Throughput.INTERVAL.toNanos(), NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Deactivate
  void stop() {
    stopped.countDown();
    shell.close();
    addressService.unregister();
    server.close();
    listener.unregister();
    settings.close();
    timer.close();
    threads.awaitEnd();
    metrics.close();
  }
}
