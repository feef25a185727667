package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the objects of a JSON Lines file. A value is a Map, List, String, Boolean, {@link
 * Numeral} or null.
 */
final class JsonLines {
  /** Arrow's C++ reader takes no more than 64 levels. */
  private static final int MAX_DEPTH = 60;

  /** Python writes NaN and Infinity as bare words. */
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  /** Jackson's advice about its own settings. */
  private static final Pattern ADVICE =
      Pattern.compile("(?s)(: enable `| \\((start marker|not recognized|for )).*");

  /** A number as it is written, so that no digit is lost before its type is known. */
  record Numeral(String text) {}

  private final RowScanner scanner;
  private long line;

  JsonLines(Text text) throws IOException {
    scanner = RowScanner.ofLines(text);
  }

  /** The line of the latest object. */
  long line() {
    return line;
  }

  /** The next object, or null at the end. */
  @Nullable Map<String, @Nullable Object> next() throws IOException {
    Row row = scanner.next();
    while (row != null && row.isEmpty()) {
      row = scanner.next();
    }
    if (row == null) {
      return null;
    }
    line = row.line();
    try (JsonParser parser = JSON.createParser(row.field(0))) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        Map<String, @Nullable Object> object = readObject(parser, 1);
        if (parser.nextToken() == null) {
          return object;
        }
      }
      throw TextException.at(
          line, "is not a JSON object. Write each row as {...} on a line of its own.");
    } catch (JsonProcessingException fault) {
      throw TextException.at(
          line,
          "is not valid JSON: "
              + ADVICE.matcher(fault.getOriginalMessage()).replaceFirst("")
              + ". Write each row as {...} on a line of its own.");
    }
  }

  /** A value as JSON text. */
  static String toText(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = JSON.createGenerator(text)) {
      write(value, generator);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString();
  }

  private Map<String, @Nullable Object> readObject(JsonParser parser, int depth)
      throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = checked(parser.currentName());
      if (object.containsKey(key)) {
        throw TextException.at(
            line, "has the key " + Notes.quote(key) + " twice in one object. Rename one.");
      }
      parser.nextToken();
      object.put(key, readValue(parser, depth));
    }
    return object;
  }

  private @Nullable Object readValue(JsonParser parser, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw TextException.at(line, "is nested more than " + MAX_DEPTH + " deep. Flatten it.");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser, depth + 1);
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(readValue(parser, depth + 1));
        }
        yield items;
      }
      case VALUE_STRING -> checked(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  /** UTF-8 has no way to write half of a surrogate pair. */
  private String checked(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (Character.isSurrogate(text.charAt(index))) {
        if (UTF_8.newEncoder().canEncode(text)) {
          break;
        }
        throw TextException.at(
            line, "has an escape for half of a character. Complete or remove it.");
      }
    }
    return text;
  }

  private static void write(@Nullable Object value, JsonGenerator generator) throws IOException {
    if (value instanceof Map<?, ?> object) {
      generator.writeStartObject();
      for (Map.Entry<?, ?> entry : object.entrySet()) {
        generator.writeFieldName(String.valueOf(entry.getKey()));
        write(entry.getValue(), generator);
      }
      generator.writeEndObject();
    } else if (value instanceof List<?> items) {
      generator.writeStartArray();
      for (Object item : items) {
        write(item, generator);
      }
      generator.writeEndArray();
    } else if (value instanceof Numeral number) {
      generator.writeNumber(number.text());
    } else {
      generator.writeObject(value);
    }
  }
}
