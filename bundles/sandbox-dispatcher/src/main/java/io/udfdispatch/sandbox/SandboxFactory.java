package io.udfdispatch.sandbox;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.process.pipes.PipeConnector;
import io.udfdispatch.settings.LiveSettings;
import io.udfdispatch.settings.PropertyGroup;
import io.udfdispatch.settings.Settings;
import io.udfdispatch.spi.DispatcherFactory;
import io.udfdispatch.spi.WorkerDispatcher;
import io.udfdispatch.supervisor.Supervisor;
import java.io.IOException;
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

/**
 * A runner that speaks frames from inside bubblewrap. It also claims a specification that lists
 * paths and lacks the pin, only to refuse it: another dispatcher would run that unconfined.
 */
@Component(
    configurationPid = SandboxConfiguration.PID,
    immediate = true,
    property = {
      DispatcherFactory.NAME + "=sandbox",
      DispatcherFactory.FILTER + "=(|(&(dispatcher=sandbox)(transport=stdio))(sandbox.paths=*))",
      "service.ranking:Integer=" + Integer.MAX_VALUE
    })
@Designate(ocd = SandboxConfiguration.class)
public final class SandboxFactory implements DispatcherFactory {
  private record Options(String program, List<String> runtime, long tempBytes) {}

  private final Supervisor supervisor;
  private final BundleContext context;
  private final LiveSettings<Options> options;

  @Activate
  public SandboxFactory(
      @Reference Supervisor supervisor, BundleContext context, Map<String, Object> properties) {
    this.supervisor = supervisor;
    this.context = context;
    options =
        new LiveSettings<>(
            context,
            SandboxConfiguration.PID,
            SandboxConfiguration.class,
            SandboxFactory::check,
            properties);
  }

  /** Applies to dispatchers that are created from now on. */
  @Modified
  void configure(Map<String, Object> properties) {
    options.update(properties);
  }

  @Deactivate
  void stop() {
    options.close();
  }

  private static Options check(SandboxConfiguration given) {
    List<String> runtime = List.of(given.sandboxRuntimePaths());
    if (!runtime.stream().allMatch(path -> path.startsWith("/"))) {
      throw Settings.refusal("sandboxRuntimePaths", "be absolute", runtime);
    }
    if (given.sandboxProgram().isEmpty()) {
      throw Settings.refusal("sandboxProgram", "name a program", "nothing");
    }
    return new Options(given.sandboxProgram(), runtime, given.sandboxTempBytes());
  }

  @Override
  public WorkerDispatcher create(WorkerSpecification specification) {
    checkPin(specification.properties());
    PropertyGroup own =
        new PropertyGroup(specification, "sandbox.", List.of(VisiblePaths.PROPERTY));
    specification.runner().ifPresent(Bubblewrap::checkVariables);
    Options now = options.get();
    Bubblewrap bubblewrap =
        new Bubblewrap(
            Bubblewrap.locate(now.program()),
            writeFilter(),
            VisiblePaths.of(now.runtime(), own.text(VisiblePaths.PROPERTY).orElse("")),
            now.tempBytes());
    BubblewrapCheck.run(bubblewrap);
    // Shared memory could change after it has been validated.
    PipeConnector pipes = new PipeConnector("sandbox", "pipes, in bubblewrap", Optional::empty);
    return new ValidatingDispatcher(supervisor.supervise(specification, pipes, bubblewrap));
  }

  /** Written for each dispatcher, since a temp cleaner may delete what a container stores. */
  private Path writeFilter() {
    Path file = context.getDataFile("keyrings.bpf").toPath().toAbsolutePath();
    try {
      KeyringFilter.writeTo(file);
      return file;
    } catch (IOException e) {
      throw UdfException.builder(
              UdfException.Kind.ENVIRONMENT,
              "There is no sandbox, since its filter cannot be written ("
                  + e
                  + "). Try again when the folder has room.")
          .retryable(true)
          .cause(e)
          .build();
    }
  }

  private static void checkPin(Map<String, String> properties) {
    if (!"sandbox".equals(properties.get(WorkerSpecification.DISPATCHER))
        || !"stdio".equals(properties.get(WorkerSpecification.TRANSPORT))) {
      throw PropertyGroup.invalid(
          "A specification with sandbox.paths must have the properties dispatcher=sandbox and transport=stdio. Add them, or remove sandbox.paths to run unconfined.");
    }
  }
}
