package io.udfdispatch.shuffle.service.component;

import io.netty.util.concurrent.GlobalEventExecutor;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.shuffle.service.ShuffleService;
import io.udfdispatch.shuffle.service.merge.Requests;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.shell.ShellCommand;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.metatype.annotations.Designate;

/** Builds the shuffle service, and takes it down again. */
@Component(configurationPid = ServiceConfiguration.PID, immediate = true)
@Designate(ocd = ServiceConfiguration.class)
public final class ServiceComponent implements ShuffleService {
  private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(1);
  private static final Duration NETTY_END = Duration.ofSeconds(10);

  private final Threads threads = new Threads("shuffle-service");
  private final ControlThread control = new ControlThread(threads);
  private final SystemTimer timer = new SystemTimer(threads);
  private final Port port = new Port(threads);
  private final LiveSettings<ServiceSettings> settings;
  private final Requests requests;
  private final List<ServiceRegistration<Object>> commands;

  @Activate
  public ServiceComponent(BundleContext context, Map<String, Object> properties) {
    LiveSettings<ServiceSettings> live =
        new LiveSettings<>(
            context,
            ServiceConfiguration.PID,
            ServiceConfiguration.class,
            ServiceSettings::of,
            properties,
            checked -> new PortSettings(checked, port));
    settings = live;
    requests =
        control.call(
            () ->
                new Requests(
                    () -> live.get().directories(), () -> live.get().answerBytes(), timer));
    control.run(this::serve);
    control.repeat(MAINTENANCE_INTERVAL, this::maintain);
    commands =
        Stream.<ShellCommand>of(new ApplicationsCommand(this), new RemoveCommand(this))
            .map(
                command ->
                    context.registerService(
                        Object.class,
                        command,
                        FrameworkUtil.asDictionary(command.serviceProperties())))
            .toList();
  }

  @Modified
  void configure(Map<String, Object> properties) {
    settings.update(properties);
    control.run(this::serve);
  }

  private void serve() {
    port.serve(settings.get(), requests);
  }

  private void maintain() {
    requests.applications().sweep(settings.get().idleTime());
    if (port.address().isEmpty()) {
      serve();
    }
  }

  @Override
  public Optional<InetSocketAddress> address() {
    return port.address();
  }

  @Override
  public List<Application> applications() {
    return requests.applications().describe();
  }

  @Override
  public boolean remove(String applicationId) {
    try {
      return control.call(() -> requests.applications().remove(applicationId));
    } catch (RejectedExecutionException stopped) {
      return false;
    }
  }

  @Deactivate
  void stop() {
    commands.forEach(ServiceRegistration::unregister);
    settings.close();
    timer.close();
    control.call(this::takeDown);
    threads.awaitEnd();
  }

  private boolean takeDown() throws InterruptedException {
    control.close();
    port.close();
    requests.close();
    // Netty announces the end of its event loops on a thread that then lives for a second.
    GlobalEventExecutor.INSTANCE.execute(() -> {});
    return GlobalEventExecutor.INSTANCE.awaitInactivity(NETTY_END.toNanos(), TimeUnit.NANOSECONDS);
  }
}
