package io.udfdispatch.validation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a session may add to Spark's use of Arrow. The engine offers additions in {@code
 * Init.session_conf}, and the worker accepts them in {@code InitResponse.data}. The engine, the
 * sandbox and the Java worker all read the handshake here, so they cannot disagree on it.
 */
public enum Addition {
  /** The worker sends its output schema first. Offered only when none is declared. */
  INFER_OUTPUT_SCHEMA("udfdispatch.infer-output-schema"),

  /** Both ends send their schema first, and dictionaries as data messages of their own. */
  DICTIONARIES("udfdispatch.dictionaries"),

  /** The worker may send another schema when a batch does not fit the one that it has inferred. */
  SCHEMA_CHANGES("udfdispatch.schema-changes"),

  /** The worker gives the function the parameters in {@code session_conf}. */
  PARAMETERS("udfdispatch.parameters"),

  /** The worker gives the function's parameters the columns that {@code session_conf} names. */
  BINDINGS("udfdispatch.bindings"),

  /** Only a question: the worker accepts if the function gives one column in place of a table. */
  COLUMN_RESULT("udfdispatch.column-result"),

  /** The worker puts that column after those of the input. */
  KEEP_INPUT("udfdispatch.keep-input"),

  /** The engine says where each group starts, and the worker calls the function once for each. */
  GROUPS("udfdispatch.groups"),

  /** The worker sends a {@link Receipt} after its output for each batch. */
  RECEIPTS("udfdispatch.receipts"),

  /** Each row is a call of its own, and is answered by a row with a result or an error. */
  ROW_CALLS("udfdispatch.row-calls"),

  /** Only a question: the worker accepts if the function works on many calls at once. */
  ASYNC("udfdispatch.async");

  private final String key;

  Addition(String key) {
    this.key = key;
  }

  /** For the engine: the {@code session_conf} entries that offer these additions. */
  public static Map<String, String> offer(Set<Addition> additions) {
    return additions.stream()
        .collect(Collectors.toUnmodifiableMap(each -> each.key, any -> "true"));
  }

  /** What a {@code session_conf} offers. */
  public static Set<Addition> offered(Map<String, String> sessionConf) {
    return select(addition -> "true".equals(sessionConf.get(addition.key)));
  }

  /** For the worker: the {@code InitResponse.data} that accepts these additions, if any. */
  public static Optional<ByteBuffer> accept(Set<Addition> additions) {
    return additions.isEmpty()
        ? Optional.empty()
        : Optional.of(
            UTF_8.encode(
                additions.stream()
                    .sorted()
                    .map(each -> each.key)
                    .collect(Collectors.joining("\n"))));
  }

  /**
   * For the engine: what the worker accepted. Data that is anything but a list of offered keys has
   * some other meaning to that worker, and accepts nothing.
   */
  public static Set<Addition> accepted(Set<Addition> offered, Optional<ByteBuffer> initData) {
    List<String> lines =
        initData.map(data -> UTF_8.decode(data.duplicate()).toString()).orElse("").lines().toList();
    return offer(offered).keySet().containsAll(lines)
        ? select(addition -> lines.contains(addition.key))
        : Set.of();
  }

  private static Set<Addition> select(Predicate<Addition> test) {
    return Stream.of(values()).filter(test).collect(Collectors.toUnmodifiableSet());
  }
}
