package io.udfdispatch.tables.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the objects of a JSON Lines file. Jackson's own tree reader is not used, since it
 * does not keep numbers as they are written.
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

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** A number as it is written, so that no digit is lost. In a tree, it is a POJO node. */
  record Numeral(@JsonValue @JsonRawValue String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  private final RowScanner scanner;
  private long line;

  JsonLines(TextFile text) throws IOException {
    scanner = RowScanner.ofLines(text);
  }

  /** The line of the latest object. */
  long line() {
    return line;
  }

  /** The next object, or null at the end. */
  @Nullable JsonNode next() throws IOException {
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
        JsonNode object = readValue(parser, 0);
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

  private JsonNode readValue(JsonParser parser, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw TextException.at(line, "is nested more than " + MAX_DEPTH + " deep. Flatten it.");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser, depth + 1);
      case START_ARRAY -> {
        ArrayNode items = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(readValue(parser, depth + 1));
        }
        yield items;
      }
      case VALUE_STRING -> NODES.textNode(checked(parser.getText()));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> NODES.pojoNode(new Numeral(parser.getText()));
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  private JsonNode readObject(JsonParser parser, int depth) throws IOException {
    ObjectNode object = NODES.objectNode();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = checked(parser.currentName());
      parser.nextToken();
      if (object.replace(key, readValue(parser, depth)) != null) {
        throw TextException.at(
            line, "has the key " + Notes.quote(key) + " twice in one object. Rename one.");
      }
    }
    return object;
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
}
