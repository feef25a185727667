package io.udfdispatch.conformance.rules;

import io.udfdispatch.conformance.rules.Defect.Timing;

/** A {@link Defect} in the test worker's frames. */
enum FrameDefect {
  BANNER("echo", "\"Starting up\\n"),
  NO_HELLO("echo", "HELLO as the first frame"),
  HELLO_LACKS_LINE_FEED("echo", "HELLO with \"version=1\""),
  SECOND_HELLO("echo", "only one HELLO"),
  ACCEPTS_NO_OFFER("echo", "HELLO without memory=yes"),
  SHARES_UNASKED("echo", "unless memory is agreed"),
  WRONG_STREAM("echo", "a stream that the host has opened"),
  MESSAGES_IN_JSON("echo", "MESSAGE 1 with \"{\"init\": {}}\""),
  BATCH_IN_A_MESSAGE("echo", "batches only in DATA or SHARED"),
  EMPTY_DATA("echo", "DATA with a length of 0 bytes"),
  END_BEFORE_TERMINATOR("echo", "DataResponse, the end of the stream"),
  END_WITH_A_BODY("finish-closes", "END with a length of 4 bytes"),
  ENDS_WITH_RESET("finish-closes", "which are the host's"),
  IGNORES_CREDIT("credit-kept", "DATA 1 at a credit of -", Timing.UNASKED),
  SAVES_UP_2_MIB("credit-returned", "owes 1 MiB or more", Timing.STUCK),
  GIVES_DOUBLE("credit-returned", "no more credit than the batches cost"),
  PAYS_NO_SURCHARGE("credit-small-batches", "DATA 1 at a credit of", Timing.UNASKED),
  RETURNS_NO_SURCHARGE("credit-small-batches", "nothing of that within", Timing.SILENT),
  WAITS_FOR_FULL_CREDIT("credit-large-batch", "nothing of that within", Timing.STUCK),
  DEAF_AFTER_END("credit-after-end", "no credit, DataResponse, then nothing", Timing.STUCK),
  CANCEL_WAITS_FOR_CREDIT("cancel-without-credit", "without waiting for credit", Timing.STUCK),
  DEAF_WITHOUT_CREDIT("heartbeat-without-credit", "HeartbeatResponse", Timing.SILENT),
  END_WAITS_FOR_THE_HOST("end-unprompted", "FinishResponse, then nothing", Timing.STUCK),
  DIES_ON_LATE_CREDIT("late-frames", "exited with code 3"),
  ANSWERS_LATE_FRAMES("late-frames", "no answer on a stream that has ended", Timing.UNASKED),
  IDS_OF_31_BITS("manage-ids", "MANAGE 2147483632"),
  UNKNOWN_MANAGE_IS_SHUTDOWN("manage-unknown", "MANAGE with an empty body"),
  IGNORES_RESET("reset", "nothing on a stream that has been reset", Timing.UNASKED_LATER),
  ECHOES_THE_VERSION("hello-version", "HELLO{version=1000}"),
  DIES_ON_UNKNOWN_KEYS("hello-unknown-keys", "exited with code 3"),
  PRINTS_ITS_ERRORS("stdout-clean", "\"Traceback\\n"),
  PRINTS_AT_EXIT("stdout-clean", "\"ok\\n\" where a frame should begin"),
  OUTLIVES_STDIN("stdin-ends", "the process to exit", Timing.STUCK),
  DRAINS_AT_EXIT("stdin-ends-blocked", "the process to exit", Timing.STUCK),
  OUTLIVES_A_BAD_FRAME("bad-frame-kind", "the process to exit", Timing.STUCK),
  EXITS_WITHOUT_A_WORD("bad-frame-size", "a word on stderr"),
  READS_AFTER_FREE("memory-echo", "No Arrow"),
  FREES_TWICE("memory-echo", "FREE only for an offset that is lent"),
  MISALIGNS("memory-echo", "a multiple of 64"),
  NAMES_EMPTY_ROOM("memory-echo", "room that is not empty"),
  COUNTS_FROM_THE_MIDDLE("memory-echo", "room in the worker's half"),
  REUSES_LENT_ROOM("memory-full", "room that the host has freed"),
  WAITS_FOR_ROOM("memory-full", "DataResponse x4, then nothing", Timing.STUCK),
  NEVER_FREES("memory-freed", "no FREE for 3 offsets", Timing.SILENT),
  KEEPS_IGNORED_BATCHES("memory-ignored-freed", "no FREE for 1 offset", Timing.SILENT),
  TAKES_ANY_KEY("memory-wrong-key", "HELLO without memory=yes"),
  TAKES_ANY_SIZE("memory-wrong-size", "HELLO without memory=yes"),
  MAPS_BEFORE_IT_LOOKS("memory-wrong-size", "neither created nor resized"),
  CREATES_THE_FILE("memory-missing-file", "neither created nor resized");

  final String rule;
  final String evidence;
  final Timing timing;

  FrameDefect(String rule, String evidence) {
    this(rule, evidence, Timing.PROMPT);
  }

  FrameDefect(String rule, String evidence, Timing timing) {
    this.rule = rule;
    this.evidence = evidence;
    this.timing = timing;
  }
}
