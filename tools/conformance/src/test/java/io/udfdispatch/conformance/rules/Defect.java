package io.udfdispatch.conformance.rules;

import java.time.Duration;

/** A fault of the test worker, the rule that must find it, and words that its report must have. */
public enum Defect {
  DATA_BEFORE_INIT_RESPONSE("echo", "InitResponse before any DataResponse"),
  TWO_INIT_RESPONSES("echo", "only one InitResponse"),
  EMPTY_RESPONSE("echo", "no empty response"),
  SCHEMA_BEFORE_EACH_BATCH("echo", "no bare batch"),
  NULLS_BECOME_TEXT("echo", "row 5 came back as \"\", not null"),
  CANCELS_UNASKED("echo", "no CancelResponse without a Cancel or an error"),
  REVERSES_BATCHES("order", "row 1 came back as"),
  DIES_ON_EMPTY_BATCH("empty-batch", "exited with code 3"),
  NEEDS_INPUT("finish-without-input", "WorkerError \"No input\""),
  FINISHES_EARLY("finish-awaited", "no FinishResponse unless Finish was sent", Timing.UNASKED),
  DROPS_OUTPUT_BEYOND_4_MB("finish-drains", "of 2000 rows came back"),
  OPEN_AFTER_FINISH("finish-closes", "nothing of that within", Timing.SILENT),
  NEEDS_VERSION("version-unset", "InitResponse without an error"),
  TAKES_ANY_VERSION("version-unsupported", "InitResponse with a ProtocolError"),
  TAKES_NO_FORMAT("format-unspecified", "InitResponse with an error"),
  TAKES_ANY_FORMAT("format-unknown", "InitResponse with an error"),
  TAKES_NO_UDF("udf-missing", "InitResponse with an error"),
  LOAD_ERROR_IN_ERROR_RESPONSE("init-failure", "InitResponse before any ErrorResponse"),
  REFUSES_CONTEXT("init-context", "InitResponse without an error"),
  REFUSES_UNKNOWN_FIELDS("unknown-fields", "InitResponse without an error"),
  NEEDS_CRC("payload-unverified", "Wrong CRC"),
  DROPS_LAST_CHUNK("payload-one-chunk", "Wrong size"),
  PREPENDS_CHUNKS("payload-many-chunks", "Wrong CRC"),
  DROPS_INLINE_BYTES("payload-inline-and-chunks", "Wrong size"),
  ANSWERS_FIRST_CHUNK("payload-last-awaited", "no InitResponse before the last", Timing.UNASKED),
  IGNORES_INLINE_SIZE("size-inline", "InitResponse with a ProtocolError"),
  IGNORES_CHUNKED_SIZE("size-chunked", "InitResponse with a ProtocolError"),
  WRONG_CRC_IS_WORKER_ERROR("crc-inline", "WorkerError \"Wrong CRC\""),
  IGNORES_CHUNKED_CRC("crc-chunked", "InitResponse with a ProtocolError"),
  IGNORES_FIRST_CANCEL("cancel-before-init", "nothing of that within", Timing.SILENT),
  CANCEL_ACCEPTS_CHUNKS("cancel-between-chunks", "no acceptance of half a payload"),
  CANCEL_JUST_CLOSES("cancel-during-init", "the end of the stream"),
  CANCEL_GETS_FINISH("cancel-before-finish", "no FinishResponse unless Finish was sent"),
  CANCEL_ENDS_IN_STATUS("cancel-closes", "gRPC status ABORTED"),
  BOTH_TERMINATORS("cancel-after-finish", "nothing after the terminator", Timing.UNASKED),
  ANSWERS_LATE_CANCEL("cancel-too-late", "nothing after the terminator"),
  ERROR_AS_STATUS("error-in-band", "gRPC status INTERNAL"),
  ERROR_ENDS_IN_STATUS("error-in-band", "CancelResponse, gRPC status ABORTED"),
  ERROR_WITHOUT_KIND("error-in-band", "an error with a kind and a message"),
  REPEATS_ERRORS("error-once", "only CancelResponse after an error"),
  ECHOES_AFTER_ERROR("error-ends-output", "only CancelResponse after an error"),
  FINISHES_AFTER_ERROR("error-outranks-finish", "only CancelResponse after an error"),
  EARLY_DATA_IN_ERROR_RESPONSE("data-before-init", "InitResponse before any ErrorResponse"),
  EARLY_CHUNK_AS_STATUS("chunk-before-init", "gRPC status INTERNAL"),
  EARLY_FINISH_IS_ANSWERED("finish-before-init", "InitResponse before any FinishResponse"),
  IGNORES_INIT_BETWEEN_CHUNKS("init-between-chunks", "InitResponse with a ProtocolError"),
  IGNORES_DATA_BETWEEN_CHUNKS("data-between-chunks", "InitResponse with a ProtocolError"),
  IGNORES_FINISH_BETWEEN_CHUNKS("finish-between-chunks", "InitResponse with a ProtocolError"),
  ANSWERS_SECOND_INIT("second-init", "only one InitResponse"),
  LATE_CHUNK_IS_WORKER_ERROR("chunk-after-init", "ErrorResponse with a ProtocolError"),
  ECHOES_AFTER_FINISH("data-after-finish", "more rows came back"),
  DIES_ON_UNKNOWN_REQUEST("unknown-request", "exited with code 3"),
  SERVES_ONCE("reuse", "Used up"),
  DIES_AFTER_A_SESSION("finish-closes", "a worker that supports reuse to live on"),
  KEEPS_CANCELLED_ROWS("reuse-after-cancel", "came back as \"stream 1"),
  SPOILT_BY_ERROR("reuse-after-error", "Used up"),
  DIES_ON_DROP("stream-dropped", "exited with code 3", Timing.UNASKED),
  SHARES_ONE_BUFFER("concurrent", "came back as \"stream 1"),
  CANCELS_ALL_STREAMS("concurrent-cancel", "no CancelResponse without a Cancel or an error"),
  WRONG_HEARTBEAT_BRANCH("heartbeat", "ShutdownResponse"),
  DEAF_DURING_A_SESSION("heartbeat-while-blocked", "HeartbeatResponse", Timing.SILENT),
  IPV4_ONLY("tcp-ipv6", "gRPC status UNAVAILABLE"),
  ANOTHER_PROGRAM_ON_IPV6("tcp-ipv6", "gRPC status UNAVAILABLE"),
  MANAGE_WITHOUT_TOKEN("tcp-token", "received: HeartbeatResponse"),
  EXECUTE_WITHOUT_TOKEN("tcp-token", "CancelResponse"),
  TEN_THREADS("heartbeat-many-streams", "gRPC status RESOURCE_EXHAUSTED"),
  NO_SHUTDOWN("shutdown", "gRPC status UNIMPLEMENTED"),
  NEVER_SETTLED("shutdown-settled", "sessions_settled false"),
  NEVER_EXITS("shutdown-exits", "the process to exit", Timing.SILENT),
  EXITS_WITH_FAILURE("shutdown-exits", "exit code 0"),
  ALWAYS_SETTLED("shutdown-drains", "sessions_settled to be false", Timing.UNASKED),
  SHUTDOWN_ALWAYS_CANCELS("shutdown-drains", "WorkerError \"Shutting down\""),
  SHUTDOWN_BLAMES_THE_USER("shutdown-cancels", "ErrorResponse with a WorkerError");

  /** Which limit must be short, or long, for the test to be both quick and sure. */
  enum Timing {
    PROMPT(Duration.ofSeconds(60), Duration.ofMillis(100)),
    /** Shows when the time for an answer has run out. */
    SILENT(Duration.ofSeconds(3), Duration.ofMillis(100)),
    /** Shows during a pause, which it cuts short. */
    UNASKED(Duration.ofSeconds(60), Duration.ofSeconds(15)),
    /** The same, after another pause that runs its course. */
    UNASKED_LATER(Duration.ofSeconds(60), Duration.ofSeconds(2)),
    /** Silent, in a state that is reached during a pause, which that cuts short. */
    STUCK(Duration.ofSeconds(2), Duration.ofSeconds(15));

    final Timeouts timeouts;

    Timing(Duration answer, Duration pause) {
      timeouts = new Timeouts(answer, pause);
    }
  }

  final String rule;
  final String evidence;
  final Timing timing;

  Defect(String rule, String evidence) {
    this(rule, evidence, Timing.PROMPT);
  }

  Defect(String rule, String evidence, Timing timing) {
    this.rule = rule;
    this.evidence = evidence;
    this.timing = timing;
  }
}
