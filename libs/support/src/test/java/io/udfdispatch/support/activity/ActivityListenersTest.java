package io.udfdispatch.support.activity;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.ActivityListener;
import io.udfdispatch.api.WorkerSpecification;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ActivityListenersTest {
  private static ActivityListener onStart(Consumer<Duration> action) {
    return new ActivityListener() {
      @Override
      public void workerStarted(WorkerSpecification specification, Duration startTime) {
        action.accept(startTime);
      }
    };
  }

  @Test
  void listenerThatThrowsHoldsUpNeitherTheHostNorTheNext() {
    List<Duration> heard = new ArrayList<>();
    List<ActivityListener> bound = new ArrayList<>();
    ActivityListeners listeners = new ActivityListeners(bound);
    ActivityListener sound = onStart(heard::add);
    bound.add(
        onStart(
            time -> {
              throw new NoClassDefFoundError("gone");
            }));
    bound.add(sound);

    listeners.workerStarted(null, Duration.ofSeconds(1));
    bound.remove(sound);
    listeners.workerStarted(null, Duration.ofSeconds(2));

    assertThat(heard).containsExactly(Duration.ofSeconds(1));
  }
}
