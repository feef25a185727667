package io.udfdispatch.itests.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSession;
import io.udfdispatch.fixtures.Swapper;
import org.junit.jupiter.api.Test;

/** What a swap of the bundle means for remote workers, beyond the contract. */
class SwapIT extends OnPlatform {
  private Swapper swapper() {
    return new Swapper(platform.bundleContext(), "io.udfdispatch.grpc");
  }

  @Test
  void oldClassesAreCollectedAfterTlsAndLookUpsThatWorkedOrFailed() throws Exception {
    Authority ours = new Authority("ours");
    Authority.Identity host = ours.issue(folder.resolve("host"), "host");
    int port = portOf(serve(Language.PYTHON, ours.issue(folder, "alias.test")).address());
    var workers = host.asHostOf("alias.test:" + port, "unknown.test:1");
    Swapper swapper = swapper();

    for (int swap = 0; swap < 2; swap++) {
      assertThat(run(workers, A, ECHO)).containsExactly(7L);
      assertFails(Kind.TRANSPORT, false, () -> open(host.asHostOf("localhost:" + port), A, ECHO));
      swapper.updateInPlace();
    }

    assertThat(run(workers, A, ECHO)).containsExactly(7L);
    assertThat(swapper.awaitCollection()).isEmpty();
  }

  @Test
  void sessionOnTheOldVersionKeepsAnotherScopeOutOfTheNew() throws Exception {
    var workers = serve().specification();
    WorkerSession session = running(workers, ECHO);

    swapper().installBeside();

    assertFails(Kind.LIMIT, true, () -> open(workers, B, ECHO)).contains("another scope");
    assertThat(run(workers, A, ECHO)).containsExactly(7L);
    assertThat(finish(session)).containsExactly(7L);
    platform.manager().release(A);
    assertThat(run(workers, B, ECHO)).containsExactly(7L);
  }
}
