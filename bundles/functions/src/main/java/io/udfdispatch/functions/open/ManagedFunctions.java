package io.udfdispatch.functions.open;

import static java.util.Objects.requireNonNull;

import io.udfdispatch.api.DispatcherManager;
import io.udfdispatch.api.Udf;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.functions.FunctionBuilder;
import io.udfdispatch.functions.Functions;
import io.udfdispatch.setup.FunctionFiles;
import java.net.URL;
import java.nio.file.Path;

/** The functions that run through one manager. */
public class ManagedFunctions implements Functions {
  private final DispatcherManager manager;
  private final OpenHandles handles = new OpenHandles();

  public ManagedFunctions(DispatcherManager manager) {
    this.manager = requireNonNull(manager);
  }

  @Override
  public final FunctionBuilder python(Path file, String name) {
    return builder(
        new Target.Python(
            () -> FunctionFiles.python(file.toAbsolutePath(), name), requireNonNull(file)));
  }

  @Override
  public final FunctionBuilder python(URL resource, String name) {
    requireNonNull(resource, "There is no such resource.");
    return builder(
        new Target.Python(
            () -> FunctionFiles.python(resource, name), Path.of(FunctionFiles.nameOf(resource))));
  }

  @Override
  public final FunctionBuilder java(Path sourceFile) {
    return builder(new Target.Java(() -> FunctionFiles.javaSource(sourceFile)));
  }

  @Override
  public final FunctionBuilder java(Path jar, String className) {
    return builder(new Target.Java(() -> FunctionFiles.javaClass(jar, className)));
  }

  @Override
  public final FunctionBuilder worker(WorkerSpecification specification, Udf udf) {
    return builder(new Target.Given(requireNonNull(specification), requireNonNull(udf)));
  }

  private FunctionBuilder builder(Target target) {
    return new Builder(manager, target, handles);
  }

  /** Closes the handles that are open, and refuses new ones. */
  protected final void closeHandles() {
    handles.close();
  }
}
