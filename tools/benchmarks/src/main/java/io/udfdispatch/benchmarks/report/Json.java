package io.udfdispatch.benchmarks.report;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.reflect.TypeToken;
import io.udfdispatch.benchmarks.measure.Sample;
import java.util.List;
import java.util.StringJoiner;

/** Results as JSON, with every round's figure and one comparison on each line. */
public final class Json {
  private static final Gson GSON = new Gson();

  private Json() {}

  public static String write(Results results) {
    StringJoiner benchmarks = new StringJoiner(",\n");
    results
        .benchmarks()
        .forEach(
            (name, comparisons) -> {
              StringJoiner lines = new StringJoiner(",\n  ", ": [\n  ", "]");
              comparisons.forEach(comparison -> lines.add(withSummary(comparison).toString()));
              benchmarks.add(" " + GSON.toJson(name) + lines);
            });
    return "{\"machine\": %s, \"benchmarks\": {\n%s}}\n"
        .formatted(GSON.toJson(results.machine()), benchmarks);
  }

  /** Throws {@link IllegalArgumentException} for anything but what {@link #write} gives. */
  public static Results read(String json) {
    try {
      Results results = requireNonNull(GSON.fromJson(json, Results.class), "it is empty");
      // Gson leaves out what is missing, and writing finds that.
      write(results);
      return results;
    } catch (JsonParseException e) {
      throw new IllegalArgumentException("It is not the JSON of bin/bench --json.", e);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("It lacks a part of what bin/bench --json writes.", e);
    }
  }

  /** The comparisons of a benchmark that is written in another language. */
  public static List<Comparison> readComparisons(String json) {
    return requireNonNull(GSON.fromJson(json, new TypeToken<List<Comparison>>() {}));
  }

  private static JsonElement withSummary(Comparison comparison) {
    JsonObject object = GSON.toJsonTree(comparison).getAsJsonObject();
    object.add("ours", summary(comparison.ours()));
    object.add("baseline", summary(comparison.baseline()));
    object.add("ratio", summary(comparison.ratios()));
    if (comparison.target() != null) {
      object.addProperty("met", !comparison.isMissed());
    }
    return object;
  }

  private static JsonElement summary(Sample sample) {
    JsonObject object = new JsonObject();
    object.addProperty("median", sample.median());
    object.add("rounds", GSON.toJsonTree(sample.rounds()));
    return object;
  }
}
