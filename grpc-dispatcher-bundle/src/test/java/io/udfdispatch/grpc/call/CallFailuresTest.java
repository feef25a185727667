package io.udfdispatch.grpc.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerScope;
import io.udfdispatch.spi.StreamOptions;
import org.junit.jupiter.api.Test;

class CallFailuresTest {
  private static final int LARGE = 5 << 20;
  private static final Status RESET =
      Status.CANCELLED.withDescription("RST_STREAM closed stream. HTTP/2 error code: CANCEL");

  private record Options(WorkerScope scope, String function, int maxMessageBytes)
      implements StreamOptions {}

  private final CallFailures failures =
      new CallFailures(new Options(WorkerScope.DEFAULT, "f", 1024), CallFailures.STOCK_LIMIT);

  @Test
  void resetIsBlamedOnASizeOnlyUntilTheWorkerHasReadThatSize() {
    failures.noteSent(LARGE);
    assertThat(failures.explain(RESET).kind()).isEqualTo(Kind.LIMIT);

    for (int i = 0; i < 8; i++) {
      failures.noteSent(LARGE);
    }
    assertThat(failures.explain(RESET).kind()).isEqualTo(Kind.TRANSPORT);

    failures.noteSent(100 << 20);
    assertThat(failures.explain(RESET).kind()).isEqualTo(Kind.LIMIT);
    failures.noteAllRead();
    assertThat(failures.explain(RESET).kind()).isEqualTo(Kind.TRANSPORT);
  }

  @Test
  void cancelWithAReasonKeepsIt() {
    failures.noteSent(LARGE);

    assertThat(failures.explain(Status.CANCELLED.withDescription("node is leaving")))
        .hasMessageContaining("node is leaving")
        .matches(failure -> failure.isRetryable());
  }

  @Test
  void workersLimitThatBeginsWithTheDigitsOfOursIsTheWorkers() {
    String words = "gRPC message exceeds maximum size 41943040: 50000000";

    assertThat(failures.explain(Status.RESOURCE_EXHAUSTED.withDescription(words)))
        .hasMessageContaining("the worker's own limit");
  }

  @Test
  void tonicsRefusalIsALimit() {
    Status refusal = Status.OUT_OF_RANGE.withDescription("Error, decoded message length too large");

    assertThat(failures.explain(refusal).kind()).isEqualTo(Kind.LIMIT);
    assertThat(failures.explain(Status.OUT_OF_RANGE).kind()).isEqualTo(Kind.TRANSPORT);
  }

  @Test
  void higherLimitIsAdvisedOnlyForOutputThatAWorkerCanSend() {
    String words = "gRPC message exceeds maximum size 4194304: ";
    assertThat(failures.explain(Status.RESOURCE_EXHAUSTED.withDescription(words + 200_000_000)))
        .hasMessageEndingWith("Return smaller batches, or raise maxMessageBytes.");
    assertThat(failures.explain(Status.RESOURCE_EXHAUSTED.withDescription(words + 1_100_000_000)))
        .hasMessageEndingWith("Return smaller batches.");
  }
}
