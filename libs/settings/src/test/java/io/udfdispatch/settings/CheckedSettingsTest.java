package io.udfdispatch.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckedSettingsTest {
  @interface Sample {
    int count() default 4;

    long bytes() default 10;

    boolean on() default true;

    String[] names() default {"a"};

    String folder() default "";
  }

  record Taken(int count, long bytes, boolean on, List<String> names) {
    static Taken of(Sample given) {
      Settings.path("folder", given.folder());
      return new Taken(given.count(), given.bytes(), given.on(), List.of(given.names()));
    }
  }

  private final Map<String, String> framework = new HashMap<>();
  private final CheckedSettings<Sample, Taken> settings =
      new CheckedSettings<>("sample", Sample.class, Taken::of, framework::get);

  @Test
  void textFromAFileAndTypedValuesAreTakenAlike() {
    Taken expected = new Taken(8, 1L << 40, false, List.of("x", "y"));

    assertThat(
            settings.update(
                Map.of("count", " 8 ", "bytes", "1099511627776", "on", "FALSE", "names", "x, y,")))
        .isEqualTo(expected);
    assertThat(
            settings.update(
                Map.of("count", 8L, "bytes", 1L << 40, "on", false, "names", List.of("x", "y"))))
        .isEqualTo(expected);
    assertThat(settings.refusals()).isEmpty();
    assertThat(settings.values()).containsEntry("names", "x,y");
    assertThat(settings.defaults()).containsEntry("names", "a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "count|0|be at least 1, not 0. It stays 7.",
        "count|many|be a whole number with no unit, not \"many\". It stays 7.",
        "count|1.5|be a whole number",
        "count|''|be a whole number",
        "count|4294967297|be at most 2147483647",
        "count|-4294967295|be at least 1",
        "bytes|9223372036854775808|be at most 9223372036854775807",
        "bytes|16MiB|be a whole number with no unit",
        "on|flase|be true or false, not \"flase\". It stays true."
      })
  void badValueIsRefusedByNameWhileTheOldOneAndTheRestApply(
      String name, String value, String rule) {
    settings.update(Map.of("count", 7));
    Map<String, Object> changed = new HashMap<>(Map.of("count", 7, "names", "b"));
    changed.put(name, value);

    assertThat(settings.update(changed)).isEqualTo(new Taken(7, 10, true, List.of("b")));
    assertThat(settings.refusals())
        .singleElement()
        .asString()
        .startsWith("The setting " + name + " must " + rule);
    assertThat(settings.objection(name, value)).isPresent();
  }

  @Test
  void wrongShapesAndImpossiblePathsAreRefusedByName() {
    settings.update(Map.of("count", new int[] {1}, "names", 3, "folder", "a\0b"));

    assertThat(settings.values()).isEqualTo(settings.defaults());
    assertThat(settings.refusals())
        .map(refusal -> refusal.split(" ", -1)[2])
        .containsExactly("count", "folder", "names");
  }

  @Test
  void misspeltNameIsReportedUntilItIsRemoved() {
    settings.update(Map.of("cuont", 2, "service.pid", "sample"));
    assertThat(settings.refusals())
        .containsExactly(
            "There is no setting cuont under sample. Its settings are bytes, count, folder, names, on.");

    settings.update(Map.of());
    assertThat(settings.refusals()).isEmpty();
  }

  @Test
  void removedValueFallsBackToTheFrameworksAndThenToTheDefault() {
    framework.put("udf.count", "6");

    assertThat(settings.update(Map.of("count", 9)).count()).isEqualTo(9);
    assertThat(settings.update(Map.of()).count()).isEqualTo(6);
    framework.clear();
    assertThat(settings.update(Map.of()).count()).isEqualTo(4);
  }

  @Test
  void nameWithAPrefixIsReported() {
    assertThat(settings.update(Map.of("udf.count", 2, "pool.bytes", 3)).count()).isEqualTo(4);

    assertThat(settings.refusals())
        .map(refusal -> refusal.split(" ", -1)[4])
        .containsExactly("pool.bytes", "udf.count");
  }

  @Test
  void badValueAtTheStartLeavesTheFrameworksInForce() {
    framework.put("udf.on", "false");
    var restarted = new CheckedSettings<>("sample", Sample.class, Taken::of, framework::get);

    assertThat(restarted.update(Map.of("on", "flase")).on()).isFalse();
    assertThat(restarted.refusals()).singleElement().asString().endsWith("It stays false.");
  }

  @Test
  void objectionChangesNothing() {
    assertThat(settings.objection("count", "9")).isEmpty();
    assertThat(settings.objection("cuont", "9")).isPresent();
    assertThat(settings.values()).isEqualTo(settings.defaults());
  }
}
