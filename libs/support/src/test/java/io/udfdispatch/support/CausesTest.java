package io.udfdispatch.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class CausesTest {
  private final Exception inner = new Exception("inner");
  private final Exception outer = new Exception("outer", inner);

  @Test
  void theRootIsTheInnermostCause() {
    assertThat(Causes.root(new CompletionException(outer))).isSameAs(inner);
  }

  @Test
  void aLoopOfCausesEnds() {
    inner.initCause(outer);

    assertThat(Causes.root(outer).getMessage()).isIn("inner", "outer");
  }

  @Test
  void onlyAFuturesOwnWrapperIsTakenOff() {
    assertThat(Causes.ofFuture(new CompletionException(outer))).isSameAs(outer);
    assertThat(Causes.ofFuture(outer)).isSameAs(outer);
  }
}
