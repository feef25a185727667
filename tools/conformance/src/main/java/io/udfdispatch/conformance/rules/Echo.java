package io.udfdispatch.conformance.rules;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The rows that one stream was sent, and the comparison with what it returned. */
final class Echo {
  private static final int MAX_ROWS = 1_000_000;
  private static final int MAX_MESSAGES = 100_000;
  private static final long MAX_BYTES = 128L << 20;
  private static final int NULL_EVERY = 5;

  private final String owner;
  private final List<Optional<String>> sent = new ArrayList<>();
  private final List<ByteString> returned = new ArrayList<>();
  private long returnedBytes;

  /** The owner's name is in each value, so that rows from another stream stand out. */
  Echo(String owner) {
    this.owner = owner;
  }

  /** The next batch to send. */
  ByteString batch(int rows, int padding) {
    int first = sent.size();
    for (int number = first + 1; number <= first + rows; number++) {
      sent.add(
          number % NULL_EVERY == 0
              ? Optional.empty()
              : Optional.of(owner + " naïve row " + number + ".".repeat(padding)));
    }
    return Rows.encode(sent.subList(first, sent.size()));
  }

  void returned(ByteString message) {
    returned.add(message);
    returnedBytes += message.size();
    RuleViolation.unless(
        returned.size() <= MAX_MESSAGES && returnedBytes <= MAX_BYTES,
        "output of about the input's size");
  }

  /** How the output differs from the input, or from its start if it need not be whole. */
  Optional<String> difference(boolean whole) {
    int count = 0;
    for (ByteString message : returned) {
      List<Optional<String>> rows;
      try {
        rows = Rows.decode(message, MAX_ROWS);
      } catch (RuntimeException e) {
        return Optional.of("a DataResponse is no bare batch of output_schema: " + e.getMessage());
      }
      for (Optional<String> row : rows) {
        if (count == sent.size()) {
          return Optional.of("more rows came back than the " + sent.size() + " that were sent");
        }
        Optional<String> original = sent.get(count++);
        if (!row.equals(original)) {
          return Optional.of(
              "row %s came back as %s, not %s".formatted(count, show(row), show(original)));
        }
      }
    }
    return whole && count < sent.size()
        ? Optional.of(count + " of " + sent.size() + " rows came back")
        : Optional.empty();
  }

  private static String show(Optional<String> value) {
    return value.map(text -> '"' + Descriptions.cut(text, 40) + '"').orElse("null");
  }
}
