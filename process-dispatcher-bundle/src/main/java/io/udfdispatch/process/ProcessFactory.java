package io.udfdispatch.process;

import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.process.pipes.Mapping;
import io.udfdispatch.process.pipes.PipeConnector;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.settings.PropertyGroup;
import io.udfdispatch.settings.Range;
import io.udfdispatch.settings.Settings;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Supervisor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** A runner that speaks frames on its stdin and stdout. */
@Component(
    configurationPid = ProcessConfiguration.PID,
    immediate = true,
    property = {
      DispatcherFactory.NAME + "=process",
      DispatcherFactory.FILTER + "=(&(worker=direct)(transport=stdio))"
    })
@Designate(ocd = ProcessConfiguration.class)
public final class ProcessFactory implements DispatcherFactory {
  private static final String MEMORY_PROPERTY = "process.sharedMemoryBytes";

  private record Memory(Path folder, int bytes) {}

  private final Supervisor supervisor;
  private final LiveSettings<Memory> settings;

  @Activate
  public ProcessFactory(
      @Reference Supervisor supervisor, BundleContext context, Map<String, Object> properties) {
    this.supervisor = supervisor;
    settings =
        new LiveSettings<>(
            context,
            ProcessConfiguration.PID,
            ProcessConfiguration.class,
            ProcessFactory::check,
            properties);
  }

  /** Applies to workers that start from now on. */
  @Modified
  void configure(Map<String, Object> properties) {
    settings.update(properties);
  }

  @Deactivate
  void stop() {
    settings.close();
  }

  private static Memory check(ProcessConfiguration given) {
    return new Memory(
        Settings.path("sharedMemoryDirectory", given.sharedMemoryDirectory()),
        given.sharedMemoryBytes());
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    long wanted =
        new PropertyGroup(specification, "process.", List.of(MEMORY_PROPERTY))
            .number(MEMORY_PROPERTY, new Range(0, Long.MAX_VALUE))
            .orElse(Long.MAX_VALUE);
    Memory memory = settings.get();
    boolean shares = MemoryFile.isPossible(memory.folder(), Math.min(wanted, memory.bytes()));
    return supervisor.supervise(
        specification,
        new PipeConnector(
            "process", shares ? "pipes, shared memory offered" : "pipes", () -> allocate(wanted)));
  }

  private Optional<Mapping> allocate(long wanted) {
    Memory allowed = settings.get();
    return MemoryFile.create(allowed.folder(), (int) Math.min(wanted, allowed.bytes()));
  }
}
