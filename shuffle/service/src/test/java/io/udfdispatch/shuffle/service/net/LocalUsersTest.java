package io.udfdispatch.shuffle.service.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.support.ProcSocket;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalUsersTest {
  @ParameterizedTest
  @CsvSource({"1000, false", "0, false", "1001, true"})
  void withoutASecretOnlyTheServicesUserAndRootAreServed(long user, boolean refused) {
    Optional<String> whyRefused = LocalUsers.whyRefused(Optional.of(new ProcSocket(user, 1)), 1000);

    assertThat(whyRefused.isPresent()).isEqualTo(refused);
  }

  @Test
  void aClientThatHasClosedItsSocketCannotBeToldAndIsRefused() {
    assertThat(LocalUsers.whyRefused(Optional.empty(), 1000)).get().asString().contains("a secret");
  }
}
