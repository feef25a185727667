package io.udfdispatch.cli.run;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.Map;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;

/** A dispatcher named "wrapper" that hands its work to grpc-direct. A header gives its filter. */
public final class Wrapper implements BundleActivator, DispatcherFactory {
  static final String FILTER_HEADER = "Wrapper-Filter";

  private BundleContext context;

  @Override
  public void start(BundleContext context) {
    this.context = context;
    String filter = context.getBundle().getHeaders().get(FILTER_HEADER);
    context.registerService(
        DispatcherFactory.class,
        this,
        FrameworkUtil.asDictionary(Map.of(NAME, "wrapper", FILTER, filter)));
  }

  @Override
  public void stop(BundleContext context) {}

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    try {
      var wrapped =
          context.getServiceReferences(DispatcherFactory.class, "(" + NAME + "=grpc-direct)");
      return context.getService(wrapped.iterator().next()).create(specification);
    } catch (InvalidSyntaxException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
