package io.udfdispatch.supervisor.service;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Enclosure;
import io.udfdispatch.supervisor.Supervisor;
import io.udfdispatch.supervisor.WorkerConnector;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.activity.ActivityListeners;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.FieldOption;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.metatype.annotations.Designate;

/** Publishes the supervisor, and owns its threads. */
@Component(immediate = true, configurationPid = SupervisorConfiguration.PID)
@Designate(ocd = SupervisorConfiguration.class)
public final class SupervisorComponent implements Supervisor {

  private final Threads threads = new Threads("supervisor");
  private final SystemTimer timer = new SystemTimer(threads);

  @Reference(policy = ReferencePolicy.DYNAMIC, fieldOption = FieldOption.UPDATE)
  private final List<ActivityListener> listeners = new CopyOnWriteArrayList<>();

  private final LiveSettings<SupervisorSettings> settings;
  private final ProcessSupervisor supervisor;

  @Activate
  public SupervisorComponent(BundleContext context, Map<String, Object> properties) {
    settings =
        new LiveSettings<>(
            context,
            SupervisorConfiguration.PID,
            SupervisorConfiguration.class,
            SupervisorSettings::of,
            properties);
    supervisor =
        new ProcessSupervisor(
            settings.get(), settings.ranges(), new ActivityListeners(listeners), threads, timer);
  }

  @Modified
  void configure(Map<String, Object> properties) {
    supervisor.configure(settings.update(properties));
  }

  @Deactivate
  void stop() {
    settings.close();
    supervisor.stop();
    timer.close();
    threads.awaitEnd();
  }

  @Override
  public WorkerDispatcher supervise(WorkerSpecification specification, WorkerConnector connector) {
    return supervisor.supervise(specification, connector);
  }

  @Override
  public WorkerDispatcher supervise(
      WorkerSpecification specification, WorkerConnector connector, Enclosure enclosure) {
    return supervisor.supervise(specification, connector, enclosure);
  }
}
