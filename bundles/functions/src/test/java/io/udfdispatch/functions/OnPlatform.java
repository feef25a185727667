package io.udfdispatch.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.PoolStatus;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.embedded.Platform;
import io.udfdispatch.fixtures.Activity;
import io.udfdispatch.fixtures.Census;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A test with a platform of its own, which must leave nothing behind. */
@Tag("python")
abstract class OnPlatform {
  private static final String PRELUDE =
      """
      import asyncio, dataclasses, enum, os, time, typing, pyarrow as pa
      from datetime import *
      from decimal import Decimal
      import time
      """;

  @TempDir Path folder;
  final Activity activity = new Activity();
  Platform platform;
  Functions functions;
  private final List<FunctionHandle<?, ?>> handles = new ArrayList<>();

  @BeforeEach
  void start() {
    platform = Platform.builder().set("cancelTimeoutMillis", 500).start();
    platform.bundleContext().registerService(ActivityListener.class, activity, null);
    functions = Functions.on(platform.manager());
  }

  @AfterEach
  void nothingIsLeft() {
    handles.forEach(FunctionHandle::close);
    platform.close();
    assertThat(Census.threads()).isEmpty();
    assertThat(Census.processes()).isEmpty();
  }

  /** The function or class is called f. */
  FunctionBuilder python(String source) {
    return functions
        .python(write("f.py", PRELUDE + source), "f")
        .interpreter(Path.of(System.getenv("VIRTUAL_ENV")));
  }

  <I, O> FunctionHandle<I, O> open(FunctionBuilder builder, Class<I> input, Class<O> output) {
    return closing(builder.open(input, output));
  }

  <I, O> FunctionHandle<I, O> open(String source, Class<I> input, Class<O> output) {
    return open(python(source), input, output);
  }

  <I, O> FunctionHandle<I, O> closing(FunctionHandle<I, O> handle) {
    handles.add(handle);
    return handle;
  }

  Path write(String name, String text) {
    try {
      return Files.writeString(Files.createTempDirectory(folder, "f").resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<PoolStatus.Worker> workers() {
    return platform.manager().snapshot().dispatchers().stream()
        .flatMap(dispatcher -> dispatcher.pool().stream())
        .flatMap(pool -> pool.workers().stream())
        .toList();
  }

  static UdfException failure(Runnable call) {
    UdfException failure = catchThrowableOfType(UdfException.class, call::run);
    assertThat(failure).as("the failure").isNotNull();
    return failure;
  }

  static UdfException failure(CompletableFuture<?> future) {
    return (UdfException) catchThrowableOfType(CompletionException.class, future::join).getCause();
  }
}
