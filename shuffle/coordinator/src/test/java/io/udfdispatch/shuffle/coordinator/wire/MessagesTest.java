package io.udfdispatch.shuffle.coordinator.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.fixtures.Fuzz;
import io.udfdispatch.shuffle.MergeException;
import io.udfdispatch.shuffle.MergeStatus;
import io.udfdispatch.shuffle.ShuffleMerge;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessagesTest {
  private static final ShuffleMerge MERGE = ShuffleMerge.of("app", 0);

  @Test
  void aRequestHasSparksLayout() {
    assertThat(HexFormat.of().formatHex(Messages.encodeFinalize(MERGE)))
        .isEqualTo("0d00000003617070ffffffff0000000000000000");
  }

  @Test
  void anyAnswerGivesUsableStatusesOrAClearError() {
    byte[] valid =
        Statuses.encode(
            MERGE,
            List.of(
                new ReducerStatus(0, Bitmap.of(1, 5, 70_000), 10),
                new ReducerStatus(3, Bitmap.below(300), 20)));

    int refused =
        new Fuzz(MergeException.class, 16 << 20)
            .refusals(
                20_000,
                random -> {
                  byte[] bytes = Fuzz.mutate(valid, random);
                  return () -> Messages.decodeStatuses(MERGE, bytes).forEach(MessagesTest::use);
                });

    assertThat(refused).isBetween(5000, 19_999);
  }

  private static void use(MergeStatus status) {
    int[] maps = status.maps().stream().toArray();
    boolean ascending = IntStream.range(1, maps.length).allMatch(i -> maps[i - 1] < maps[i]);
    assertThat(ascending && maps.length == status.maps().size()).isTrue();
  }
}
