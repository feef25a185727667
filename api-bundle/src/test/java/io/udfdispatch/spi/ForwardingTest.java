package io.udfdispatch.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.WorkerScope;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Goes by reflection, so that a method which is added to the SPI cannot be forgotten. */
class ForwardingTest {
  private static final Map<Class<?>, Object> SAMPLES =
      Map.of(
          int.class,
          7,
          long.class,
          8L,
          String.class,
          "text",
          Optional.class,
          Optional.of("pool"),
          Duration.class,
          Duration.ofSeconds(9),
          WorkerScope.class,
          WorkerScope.named("a"),
          UdfException.class,
          UdfException.of(UdfException.Kind.WORKER, "failure"),
          EngineEvent.class,
          new EngineEvent.Finish(),
          WorkerEvent.class,
          new WorkerEvent.Cancelled(Map.of(), Optional.empty()),
          WorkerStream.Ending.class,
          WorkerStream.Ending.BROKEN);

  @Test
  void aDispatcherPassesOnEveryCall() throws ReflectiveOperationException {
    assertForwards(WorkerDispatcher.class, target -> (ForwardingDispatcher) () -> target);
  }

  @Test
  void aStreamPassesOnEveryCall() throws ReflectiveOperationException {
    assertForwards(WorkerStream.class, target -> (ForwardingStream) () -> target);
  }

  @Test
  void aListenerPassesOnEveryCall() throws ReflectiveOperationException {
    assertForwards(StreamListener.class, target -> (ForwardingListener) () -> target);
  }

  private static <T> void assertForwards(Class<T> type, UnaryOperator<T> wrap)
      throws ReflectiveOperationException {
    for (Method method : type.getMethods()) {
      Object[] arguments =
          Arrays.stream(method.getParameterTypes()).map(ForwardingTest::sample).toArray();
      Object result = method.getReturnType() == void.class ? null : sample(method.getReturnType());
      List<Object> calls = new ArrayList<>();
      T target =
          proxy(
              type,
              (self, called, given) -> {
                calls.add(List.of(called, given == null ? List.of() : List.of(given)));
                return result;
              });

      assertThat(method.invoke(wrap.apply(target), arguments)).as("%s", method).isEqualTo(result);
      assertThat(calls).containsExactly(List.of(method, List.of(arguments)));
    }
  }

  private static Object sample(Class<?> type) {
    InvocationHandler equalToItself =
        (self, called, given) ->
            called.getName().equals("equals") ? (Object) (self == given[0]) : type.getName();
    return SAMPLES.containsKey(type) ? SAMPLES.get(type) : proxy(type, equalToItself);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
