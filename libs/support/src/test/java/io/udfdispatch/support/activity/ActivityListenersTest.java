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
    ActivityListeners listeners = new ActivityListeners();
    ActivityListener sound = onStart(heard::add);
    listeners.add(
        onStart(
            time -> {
              throw new NoClassDefFoundError("gone");
            }));
    listeners.add(sound);

    listeners.workerStarted(null, Duration.ofSeconds(1));
    listeners.remove(sound);
    listeners.workerStarted(null, Duration.ofSeconds(2));

    assertThat(heard).containsExactly(Duration.ofSeconds(1));
  }
}
