package io.udfdispatch.itests.felix.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.EngineEvent;
import io.udfdispatch.spi.StreamListener;
import io.udfdispatch.spi.StreamOptions;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.spi.WorkerEvent;
import io.udfdispatch.spi.WorkerStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/**
 * A dispatcher bundle's component, written against the SPI alone. Its streams have no worker: they
 * answer Init with the bundle's name and version, and take no data.
 */
public final class GreetingFactory implements DispatcherFactory {
  /** The component property that makes activation fail ("throws") or wait ("waits"). */
  public static final String ACTIVATION = "test.activation";

  private volatile String identity = "";

  /** A waiting activation passes the registered barrier twice: on entering, and on leaving. */
  void activate(BundleContext context, Map<String, Object> properties) throws Exception {
    identity = context.getBundle().getSymbolicName() + " " + context.getBundle().getVersion();
    if ("throws".equals(properties.get(ACTIVATION))) {
      throw new IllegalStateException("This activation fails on purpose.");
    }
    if ("waits".equals(properties.get(ACTIVATION))) {
      ServiceReference<CyclicBarrier> reference = context.getServiceReference(CyclicBarrier.class);
      CyclicBarrier gate = context.getService(reference);
      gate.await(60, SECONDS);
      gate.await(60, SECONDS);
    }
  }

  /** With this method, a new configuration changes the service's properties in place. */
  void modified() {}

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    return new WorkerDispatcher() {
      @Override
      public WorkerStream open(StreamOptions options, StreamListener listener) {
        listener.onReady();
        return new Greeting(listener, identity);
      }

      @Override
      public void close() {}
    };
  }

  private record Greeting(StreamListener listener, String identity) implements WorkerStream {
    @Override
    public void send(EngineEvent event) {
      listener.onEvent(
          event instanceof EngineEvent.Init
              ? new WorkerEvent.Initialized(Optional.of(UTF_8.encode(identity)), Optional.empty())
              : new WorkerEvent.Cancelled(Map.of(), Optional.empty()));
    }

    @Override
    public void request() {}

    @Override
    public void close(Ending ending) {}
  }
}
