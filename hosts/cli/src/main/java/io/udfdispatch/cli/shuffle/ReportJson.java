package io.udfdispatch.cli.shuffle;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.udfdispatch.shuffle.MapIndexes;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeReport;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.Merger;
import io.udfdispatch.shuffle.coordinator.Coordinator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** What {@code udf shuffle finalize --json} prints. */
final class ReportJson {
  private ReportJson() {}

  /** Writes one line. With the number of maps known, each status says which it lacks. */
  static void write(MergeReport report, int maps, Writer out) throws IOException {
    try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      json.writeStartObject();
      json.writeStringField("app", report.merge().appId());
      json.writeNumberField("attempt", report.merge().attemptId());
      json.writeNumberField("shuffle", report.merge().shuffleId());
      json.writeNumberField("merge", report.merge().mergeId());
      json.writeArrayFieldStart("answers");
      for (Map.Entry<Merger, List<MergeStatus>> answer : report.answers().entrySet()) {
        writeAnswer(json, answer.getKey(), answer.getValue(), maps);
      }
      json.writeEndArray();
      json.writeArrayFieldStart("failures");
      for (Map.Entry<Merger, MergeException> failure : report.failures().entrySet()) {
        json.writeStartObject();
        json.writeStringField("service", failure.getKey().toString());
        json.writeStringField("kind", failure.getValue().kind().name());
        json.writeStringField("message", failure.getValue().getMessage());
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeEndObject();
      json.writeRaw('\n');
    }
  }

  private static void writeAnswer(
      JsonGenerator json, Merger merger, List<MergeStatus> statuses, int maps) throws IOException {
    json.writeStartObject();
    json.writeStringField("service", merger.toString());
    json.writeArrayFieldStart("statuses");
    for (MergeStatus status : statuses) {
      MapIndexes merged = status.maps();
      json.writeStartObject();
      json.writeNumberField("reducer", status.reduceId());
      json.writeNumberField("bytes", status.bytes());
      writeNumbers(json, "maps", merged.stream());
      if (maps != Coordinator.ANY_MAPS) {
        writeNumbers(
            json, "unmerged", IntStream.range(0, maps).filter(map -> !merged.contains(map)));
      }
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeNumbers(JsonGenerator json, String name, IntStream numbers)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (PrimitiveIterator.OfInt each = numbers.iterator(); each.hasNext(); ) {
      json.writeNumber(each.nextInt());
    }
    json.writeEndArray();
  }
}
