package io.udfdispatch.worker.launch;

import io.udfdispatch.worker.run.Traceback;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Answers SIGURG, by which an engine asks where the functions are before it times one out. */
final class StackRequests {
  private StackRequests() {}

  // The JDK has no supported way to take a signal, and javac warns of this one if it is named.
  static void answer() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Runnable print = () -> System.err.print(Traceback.ofRunningFunctions());
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(print);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("URG"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException | RuntimeException e) {
      // This Java lacks the module jdk.unsupported, and a time-out comes without a stack.
    }
  }
}
