package io.udfdispatch.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HalfTest {
  private static final int MEMORY = 1 << 20;

  @Test
  void theReceiverAcceptsEveryRoomThatTheSenderChooses() throws FrameException {
    Random random = new Random(Long.getLong("seed", 1));
    Half sender = Half.second(MEMORY);
    Half receiver = Half.second(MEMORY);
    List<Integer> used = new ArrayList<>();
    for (int step = 0; step < 20_000; step++) {
      int length = (16 << 10) + random.nextInt(100_000);
      OptionalInt offset = sender.allocate(length);
      if (offset.isPresent()) {
        receiver.claim(offset.getAsInt(), length);
        used.add(offset.getAsInt());
      } else {
        int freed = used.remove(random.nextInt(used.size()));
        assertThat(sender.free(freed) && receiver.free(freed)).isTrue();
      }
    }
    used.forEach(sender::free);
    assertThat(sender.allocate(MEMORY / 2 + 1)).isEmpty();
    assertThat(sender.allocate(MEMORY / 2)).hasValue(MEMORY / 2);
  }

  @Test
  void aBatchGetsTheLowestGapThatFitsIt() {
    int unit = 16 << 10;
    int start = MEMORY / 2;
    Half half = Half.second(MEMORY);
    for (int room = 0; room < 6; room++) {
      assertThat(half.allocate(unit)).hasValue(start + room * unit);
    }
    List.of(4, 1, 3).forEach(room -> half.free(start + room * unit));

    assertThat(half.allocate(3 * unit)).hasValue(start + 6 * unit);
    assertThat(half.allocate(2 * unit)).hasValue(start + 3 * unit);
    assertThat(half.allocate(unit)).hasValue(start + unit);
    assertThat(half.allocate(unit)).hasValue(start + 9 * unit);
    half.free(start);
    assertThat(half.allocate(unit)).hasValue(start);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 64, outside",
    "524224, 128, outside",
    "1048512, 65, outside",
    "4294967232, 128, outside",
    "524288, 4294967295, outside",
    "524288, 0, empty",
    "524296, 8, not aligned",
    "600000, 1, overlaps",
    "599936, 65, overlaps",
    "600064, 64, overlaps",
    "524288, 500000, overlaps"
  })
  void aWildRoomIsRefused(long offset, long length, String problem) throws FrameException {
    Half half = Half.second(MEMORY);
    half.claim(600_000, 100);
    assertThatThrownBy(() -> half.claim(offset, length))
        .hasMessageContaining(problem)
        .hasMessageContaining("offset " + offset);
  }
}
