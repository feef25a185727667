package io.udfdispatch.protocol.specification;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import io.udfdispatch.api.SpecificationReader;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.support.Words;
import io.udfdispatch.textfiles.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.udf.worker.UDFWorkerSpecification;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;

/** Reads a specification from a file or a text: bytes to JSON, to Spark's message, to ours. */
@Component
public final class SpecificationFiles implements SpecificationReader {
  private static final int LIMIT = 1 << 20;
  private static final int SUMMARY_END = 500;
  private static final String PROPERTIES = "properties";

  @Override
  public WorkerSpecification read(Path file) {
    try {
      return parse(text(file));
    } catch (UdfException e) {
      throw e.toBuilder().summary(file + ": " + e.summary()).build();
    }
  }

  @Override
  public WorkerSpecification parse(String json) {
    try {
      return convert(json);
    } catch (UdfException e) {
      throw e.toBuilder().summary(abridged(e.summary())).build();
    }
  }

  /** An error quotes keys and values, which can be as long as the file. */
  private static String abridged(String summary) {
    return summary.length() <= 2 * SUMMARY_END
        ? summary
        : summary.substring(0, SUMMARY_END)
            + " [...] "
            + summary.substring(summary.length() - SUMMARY_END);
  }

  private static WorkerSpecification convert(String json) {
    checkSize(json.length());
    JsonObject root = StrictJson.object(json);
    Map<String, String> properties = properties(root.remove(PROPERTIES));
    FieldCheck.check(root, UDFWorkerSpecification.getDescriptor(), List.of(PROPERTIES));
    UDFWorkerSpecification.Builder message = UDFWorkerSpecification.newBuilder();
    try {
      JsonFormat.parser().merge(root.toString(), message);
    } catch (InvalidProtocolBufferException e) {
      throw invalid(e.getMessage() + ".");
    }
    return SpecificationMapping.convert(message.build(), properties);
  }

  static String text(Path file) {
    byte[] bytes;
    try (InputStream input = Files.newInputStream(file)) {
      bytes = input.readNBytes(LIMIT + 1);
    } catch (NoSuchFileException e) {
      throw invalid("There is no such file. Check the path.");
    } catch (AccessDeniedException e) {
      throw invalid("The file cannot be read. Check its permissions.");
    } catch (IOException e) {
      throw invalid("The file cannot be read: " + e.getMessage() + ".");
    }
    checkSize(bytes.length);
    try {
      return TextFiles.decode(bytes);
    } catch (CharacterCodingException e) {
      throw invalid("The file is not UTF-8 text. Save it as UTF-8.");
    }
  }

  private static void checkSize(int size) {
    if (size > LIMIT) {
      throw invalid(
          "A specification may have at most %s. The function's code belongs in its payload."
              .formatted(Words.bytes(LIMIT)));
    }
  }

  private static Map<String, String> properties(@Nullable JsonElement json) {
    if (json == null || json.isJsonNull()) {
      return Map.of();
    }
    if (!json.isJsonObject()) {
      throw invalid(
          "The top-level \"properties\" must be an object, such as {\"acme.team\": \"pricing\"}.");
    }
    Map<String, String> properties = new HashMap<>();
    json.getAsJsonObject()
        .asMap()
        .forEach(
            (key, value) -> {
              if (!value.isJsonPrimitive()) {
                throw invalid(
                    "The property \"" + key + "\" must be a string, a number or a boolean.");
              }
              properties.put(key, value.getAsString());
            });
    return properties;
  }

  static UdfException invalid(String summary) {
    return UdfException.of(Kind.INVALID_SPECIFICATION, summary);
  }
}
