package io.udfdispatch.shuffle.coordinator;

import io.udfdispatch.shuffle.ShuffleCoordinator;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Publishes a coordinator, and its shell command. */
@Component
public final class CoordinatorComponent {
  private final Coordinator coordinator = new Coordinator();
  private final List<ServiceRegistration<?>> registrations;

  @Activate
  public CoordinatorComponent(BundleContext context) {
    FinalizeCommand command = new FinalizeCommand(coordinator);
    registrations =
        List.of(
            context.registerService(ShuffleCoordinator.class, coordinator, null),
            context.registerService(
                Object.class, command, FrameworkUtil.asDictionary(command.serviceProperties())));
  }

  @Deactivate
  void stop() {
    registrations.forEach(ServiceRegistration::unregister);
    coordinator.close();
  }
}
