package io.udfdispatch.manager.fakes;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.FactoryDescription;
import io.udfdispatch.manager.selection.InstalledFactory;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;

/** A factory that keeps the dispatchers that it makes. */
public class FakeFactory implements DispatcherFactory {
  public final List<FakeDispatcher> dispatchers = new CopyOnWriteArrayList<>();
  public final InstalledFactory installed;
  public volatile Consumer<FakeDispatcher> onCreate = dispatcher -> {};

  public FakeFactory(String name) {
    this(name, "1.0.0", 0, "(worker=direct)");
  }

  public FakeFactory(String name, String version, int ranking, String filter) {
    installed = new InstalledFactory(describe(name, version, ranking, filter), this);
  }

  public static FactoryDescription describe(String name, String version, int rank, String filter) {
    return new FactoryDescription(
        Map.of(NAME, name, FILTER, filter, Constants.SERVICE_RANKING, rank), new Version(version));
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    FakeDispatcher dispatcher = new FakeDispatcher();
    onCreate.accept(dispatcher);
    dispatchers.add(dispatcher);
    return dispatcher;
  }

  public FakeDispatcher only() {
    assertThat(dispatchers).hasSize(1);
    return dispatchers.get(0);
  }
}
