package io.udfdispatch.functions;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Says how a function is to run. Not thread-safe. One builder may open many handles. */
@ProviderType
public interface FunctionBuilder {
  /** Whose calls these are. Two scopes never share a worker. Default: the default scope. */
  FunctionBuilder scope(WorkerScope scope);

  /**
   * The Python to use, or the folder of its environment. By default the active one serves if it has
   * the worker's packages, and otherwise one is built.
   *
   * @throws IllegalStateException unless the function is from {@code Functions.python}
   */
  FunctionBuilder interpreter(Path python);

  /**
   * A file in pip's format, for whose packages an environment is built.
   *
   * @throws IllegalStateException unless the function is from {@code Functions.python}
   */
  FunctionBuilder requirements(Path file);

  /**
   * An argument of the constructor or the function, which is the same for every call.
   *
   * @param value text, a number, a boolean, a path, an enum, a date, a time or a duration
   * @throws IllegalArgumentException for any other value
   */
  FunctionBuilder parameter(String name, Object value);

  /**
   * The limit for each call, from its start, through any wait, to its answer. Default: 30 s.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  FunctionBuilder timeout(Duration timeout);

  /**
   * The most workers that the handle uses at once. It adds one only when calls have to wait.
   * Default: the number of processors, up to 4.
   *
   * <p>Each worker gets that fraction of an async function's {@code rate}, however many are
   * running. With 1, the one worker has the whole rate.
   *
   * @throws IllegalArgumentException unless it is from 1 to 1,024
   */
  FunctionBuilder workers(int most);

  /** Uses this dispatcher and no other. Default: the fastest that is installed at the time. */
  FunctionBuilder dispatcher(String name);

  /**
   * Lets a function on columns or frames get the rows of several calls at once. It must give one
   * row for each, in their order, and must not let one row affect another's result.
   */
  FunctionBuilder batched();

  /**
   * Says that running a call twice does no harm. When a worker dies, or a batch fails as a whole,
   * each call that it took with it then runs again, alone.
   */
  FunctionBuilder repeatable();

  /**
   * Loads the function in a worker, and blocks until that is done. The first time, this may include
   * building a Python environment. An interrupt ends the wait.
   *
   * @param input a record, whose components go to the parameters of the same names, or one value
   * @throws IllegalArgumentException if a type cannot be sent to a worker, or the specification
   *     pins another dispatcher
   * @throws UdfException if the function cannot be read or loaded, or does not fit the types
   */
  default <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      Class<@NonNull I> input, Class<@NonNull O> output) {
    return open(GenericType.<I>of(input), GenericType.<O>of(output));
  }

  /** The same, for a result such as {@code List<String>}. */
  default <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      Class<@NonNull I> input, GenericType<O> output) {
    return open(GenericType.<I>of(input), output);
  }

  /** The same, for an input such as {@code List<String>}. */
  default <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      GenericType<I> input, Class<@NonNull O> output) {
    return open(input, GenericType.<O>of(output));
  }

  /** The same, for two such types. */
  <I extends @Nullable Object, O extends @Nullable Object> FunctionHandle<I, O> open(
      GenericType<I> input, GenericType<O> output);

  /**
   * The same, for calls that each take one batch and give one. The input is copied before a call
   * returns, and the caller closes each result. Calls are never joined.
   *
   * @param allocator for the results
   * @throws IllegalArgumentException if the schema has a dictionary
   * @throws IllegalStateException if the JVM lacks the flag that Arrow needs, which it names
   */
  FunctionHandle<VectorSchemaRoot, VectorSchemaRoot> openVectors(
      Schema input, BufferAllocator allocator);
}
