package io.udfdispatch.support.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.udfdispatch.spi.Configurable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SettingChangeTest {
  private final SlowOwner owner = new SlowOwner();
  private final SettingChange set = new SettingChange(() -> List.of(owner), " See udf:settings.");

  @Test
  void aNewRefusalEndsTheWait() {
    assertThatThrownBy(() -> set.enforce("port", "2", () -> owner.refuses("The port is taken.")))
        .hasMessage("port is stored, but not in force yet. See udf:settings. The port is taken.");
  }

  @Test
  void anOldRefusalMayChangeItsWordsWhileItIsRepaired() {
    owner.refuses("Choose another port. It stays on 1.");

    assertThat(set.enforce("port", "2", () -> owner.refuses("Choose another port.")))
        .isEqualTo("2");
  }

  @Test
  void theRefusalOfAnotherSettingDoesNotEndIt() {
    assertThat(set.enforce("port", "2", () -> owner.refuses("No such address."))).isEqualTo("2");
  }

  /** Has the new port when it is asked for the third time. */
  private static final class SlowOwner implements Configurable {
    private List<String> refusals = List.of();
    private int asked;

    void refuses(String refusal) {
      refusals = List.of(refusal);
    }

    @Override
    public String pid() {
      return "slow";
    }

    @Override
    public Map<String, String> values() {
      return ++asked < 3 ? defaults() : Map.of("port", "2");
    }

    @Override
    public Map<String, String> defaults() {
      return Map.of("port", "1");
    }

    @Override
    public List<String> refusals() {
      return refusals;
    }

    @Override
    public Optional<String> objection(String name, String value) {
      return Optional.empty();
    }
  }
}
