package io.udfdispatch.supervisor.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaunchOptionsTest {
  private static Map<String, String> apply(
      LaunchOptions launchOptions, Map<String, String> host, Map<String, String> own) {
    Map<String, String> variables = new HashMap<>(host);
    launchOptions.apply(variables, own);
    return variables;
  }

  @Test
  void withTheSwitchOnlyThePassedVariablesAndTheCommandsOwnAreLeft() {
    Map<String, String> host =
        Map.of("PATH", "p", "PATHS", "no", "LC_ALL", "l", "AWS_SECRET_ACCESS_KEY", "no");

    assertThat(
            apply(new LaunchOptions(false, List.of("PATH", "LC_*"), 0), host, Map.of("OWN", "o")))
        .isEqualTo(Map.of("PATH", "p", "LC_ALL", "l", "OWN", "o"));
  }

  @Test
  void aLocaleIsGivenOnlyWhereThereIsNone() {
    LaunchOptions plain = new LaunchOptions(true, List.of(), 0);

    assertThat(apply(plain, Map.of("LANG", ""), Map.of()).get("LC_CTYPE")).endsWith(".UTF-8");
    assertThat(apply(plain, Map.of("LANG", "C"), Map.of())).doesNotContainKey("LC_CTYPE");
  }

  @Test
  void theUsersOwnThreadCountWins() {
    LaunchOptions two = new LaunchOptions(false, List.of(), 2);

    assertThat(apply(two, Map.of(), Map.of("MKL_NUM_THREADS", "7")))
        .containsEntry("MKL_NUM_THREADS", "7")
        .containsEntry("OMP_NUM_THREADS", "2")
        .containsEntry("OPENBLAS_NUM_THREADS", "2");
    assertThat(apply(two, Map.of("OMP_NUM_THREADS", "7"), Map.of()))
        .containsEntry("OMP_NUM_THREADS", "7")
        .doesNotContainKey("OPENBLAS_NUM_THREADS");
  }
}
