package io.udfdispatch.functions.bundle;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.functions.Functions;
import io.udfdispatch.functions.open.ManagedFunctions;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

/** One for each bundle that uses the service, so that no handle outlives its bundle. */
@Component(service = Functions.class, scope = ServiceScope.BUNDLE)
public final class FunctionsComponent extends ManagedFunctions {
  @Activate
  public FunctionsComponent(@Reference DispatcherManager manager) {
    super(manager);
  }

  @Deactivate
  void stop() {
    closeHandles();
  }
}
