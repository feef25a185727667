package io.udfdispatch.protocol.specification;

import static io.udfdispatch.protocol.specification.SpecificationFiles.invalid;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses JSON without Gson's lenience, under which a repeated key silently drops the first. */
final class StrictJson {
  private static final int DEEPEST = 16;
  private static final Pattern PLACE = Pattern.compile(" at line (\\d+) column (\\d+)");

  private StrictJson() {}

  static JsonObject object(String json) {
    if (json.isBlank()) {
      throw invalid("The specification is empty. It must be a JSON object.");
    }
    JsonReader reader = new JsonReader(new StringReader(json));
    reader.setStrictness(Strictness.STRICT);
    try {
      if (reader.peek() != JsonToken.BEGIN_OBJECT) {
        throw invalid("The specification must be a JSON object, in braces.");
      }
      check(reader, 0);
      if (reader.peek() != JsonToken.END_DOCUMENT) {
        throw new IOException("Something follows the object.");
      }
    } catch (IOException e) {
      throw invalid(
          "The JSON is malformed%s. Look for a missing or extra comma, quote or bracket, a comment, or a single backslash."
              .formatted(place(reader)));
    }
    return JsonParser.parseString(json).getAsJsonObject();
  }

  private static void check(JsonReader reader, int depth) throws IOException {
    if (depth > DEEPEST) {
      throw invalid("The JSON is nested more than " + DEEPEST + " deep" + place(reader) + ".");
    }
    switch (reader.peek()) {
      case BEGIN_OBJECT -> {
        Set<String> keys = new HashSet<>();
        reader.beginObject();
        while (reader.hasNext()) {
          String key = reader.nextName();
          if (!keys.add(key)) {
            throw invalid("The key \"" + key + "\" is repeated" + place(reader) + ". Keep one.");
          }
          check(reader, depth + 1);
        }
        reader.endObject();
      }
      case BEGIN_ARRAY -> {
        reader.beginArray();
        while (reader.hasNext()) {
          check(reader, depth + 1);
        }
        reader.endArray();
      }
      case STRING -> {
        // Skipping a string would not check what it holds.
        var unused = reader.nextString();
      }
      default -> reader.skipValue();
    }
  }

  // The reader tells its position only in its string form.
  private static String place(JsonReader reader) {
    Matcher place = PLACE.matcher(reader.toString());
    return place.find() ? " near line " + place.group(1) + ", column " + place.group(2) : "";
  }
}
