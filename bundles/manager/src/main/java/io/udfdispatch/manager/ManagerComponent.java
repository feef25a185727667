package io.udfdispatch.manager;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.Snapshot;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.support.SystemTimer;
import io.udfdispatch.support.Threads;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.activity.ActivityListeners;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.FrameworkListener;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.ComponentServiceObjects;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.FieldOption;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.metatype.annotations.Designate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes the manager, and tells it of factories and settings as they come and go. */
@Component(immediate = true, configurationPid = ManagerConfiguration.PID)
@Designate(ocd = ManagerConfiguration.class)
public final class ManagerComponent implements DispatcherManager {
  private static final Logger LOG = LoggerFactory.getLogger(ManagerComponent.class);

  private final Threads threads = new Threads("manager");
  private final SystemTimer timer = new SystemTimer(threads);
  private final Map<ServiceReference<?>, InstalledFactory> factories = new ConcurrentHashMap<>();
  private final List<Bundle> outgoing = new CopyOnWriteArrayList<>();
  private final FrameworkListener onStarted = this::onFrameworkEvent;
  private final SynchronousBundleListener onStopping = this::onBundleEvent;
  private final BundleContext context;

  @Reference(policy = ReferencePolicy.DYNAMIC, fieldOption = FieldOption.UPDATE)
  private final List<ActivityListener> listeners = new CopyOnWriteArrayList<>();

  private final LiveSettings<ManagerSettings> settings;
  private final Manager manager;

  @Activate
  public ManagerComponent(BundleContext context, Map<String, Object> properties) {
    this.context = context;
    settings =
        new LiveSettings<>(
            context,
            ManagerConfiguration.PID,
            ManagerConfiguration.class,
            ManagerSettings::of,
            properties);
    manager = new Manager(settings.get(), new ActivityListeners(listeners), threads, timer);
    // In this order, the framework's STARTED event cannot be missed.
    manager.setContainerStarting(true);
    context.addFrameworkListener(onStarted);
    context.addBundleListener(onStopping);
    if (context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).getState() != Bundle.STARTING) {
      manager.setContainerStarting(false);
    }
  }

  private void onFrameworkEvent(FrameworkEvent event) {
    if (event.getType() == FrameworkEvent.STARTED) {
      manager.setContainerStarting(false);
    }
  }

  /** The framework stops no bundle until this returns, so applications can finish their calls. */
  private void onBundleEvent(BundleEvent event) {
    if (event.getType() == BundleEvent.STOPPING
        && event.getBundle().getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
      int open = manager.snapshot().sessions().size();
      Duration drainTime = settings.get().drainTime();
      if (open > 0 && !drainTime.isZero()) {
        LOG.info(
            "Waiting up to {} for {}.",
            Words.duration(drainTime),
            Words.count(open, "open session"));
      }
      manager.drainAndStop();
    }
  }

  @Modified
  void configure(Map<String, Object> properties) {
    manager.configure(settings.update(properties));
  }

  @Deactivate
  void stop() {
    context.removeFrameworkListener(onStarted);
    context.removeBundleListener(onStopping);
    settings.close();
    manager.stop();
    timer.close();
    threads.awaitEnd();
  }

  /** {@code udf:swap} registers each bundle that it is replacing as such a service. */
  @Reference(
      target = "(io.udfdispatch.outgoing=true)",
      cardinality = ReferenceCardinality.MULTIPLE,
      policy = ReferencePolicy.DYNAMIC)
  void addOutgoing(Bundle bundle) {
    outgoing.add(bundle);
    markOutgoingFactories();
  }

  void removeOutgoing(Bundle bundle) {
    outgoing.remove(bundle);
    markOutgoingFactories();
  }

  private void markOutgoingFactories() {
    factories.forEach(
        (reference, factory) ->
            manager.setOutgoing(factory, outgoing.contains(reference.getBundle())));
  }

  // Binding the service objects, not the service, keeps a factory's activation out of this call.
  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  void addFactory(ComponentServiceObjects<DispatcherFactory> service) {
    ServiceReference<?> reference = service.getServiceReference();
    InstalledFactory factory =
        new InstalledFactory(FactoryService.describe(reference), new FactoryService(service));
    factories.put(reference, factory);
    manager.setOutgoing(factory, outgoing.contains(reference.getBundle()));
    manager.add(factory);
  }

  void updatedFactory(ServiceReference<DispatcherFactory> reference) {
    InstalledFactory factory = factories.get(reference);
    if (factory != null) {
      manager.update(factory, FactoryService.describe(reference));
    }
  }

  /**
   * Waits for the factory's sessions to drain. This runs while the service is being unregistered,
   * so its component is still active, and Declarative Services holds none of the locks that time
   * out.
   */
  void removeFactory(ServiceReference<DispatcherFactory> reference) {
    // A stopping bundle's factories drain together, so that it takes one drain time in all.
    Bundle bundle = reference.getBundle();
    boolean stopping = bundle != null && bundle.getState() == Bundle.STOPPING;
    List<InstalledFactory> leaving =
        List.copyOf(factories.keySet()).stream()
            .filter(
                other ->
                    other.equals(reference)
                        || (stopping && Objects.equals(bundle, other.getBundle())))
            .flatMap(other -> Stream.ofNullable(factories.remove(other)))
            .toList();
    manager.remove(leaving);
  }

  @Override
  public WorkerSession open(WorkerSpecification specification, WorkerScope scope, Udf udf) {
    return manager.open(specification, scope, udf);
  }

  @Override
  public void release(WorkerScope scope) {
    manager.release(scope);
  }

  @Override
  public boolean cancel(long sessionId) {
    return manager.cancel(sessionId);
  }

  @Override
  public Selection explain(WorkerSpecification specification) {
    return manager.explain(specification);
  }

  @Override
  public void reportCall(ActivityListener.CallEnd call) {
    manager.reportCall(call);
  }

  @Override
  public Snapshot snapshot() {
    return manager.snapshot();
  }
}
