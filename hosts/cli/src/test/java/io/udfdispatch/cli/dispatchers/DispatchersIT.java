package io.udfdispatch.cli.dispatchers;

import static org.assertj.core.api.Assertions.assertThat;

import io.udfdispatch.cli.Terminal.Result;
import io.udfdispatch.cli.TerminalCase;
import org.junit.jupiter.api.Test;

class DispatchersIT extends TerminalCase {
  @Test
  void dispatchersAreListed() throws Exception {
    assertThat(terminal.call("dispatchers").succeeded().out())
        .containsPattern("(?m)^grpc-direct .*worker=direct")
        .containsPattern("(?m)^sandbox .*dispatcher=sandbox");
  }

  @Test
  void dispatchersExplainsAChoiceAndARefusal() throws Exception {
    terminal.writeSpecification("");
    assertThat(terminal.call("dispatchers", "--spec", "worker.json").succeeded().out())
        .contains("Dispatcher: grpc-direct");
    terminal.writeSpecification("\"dispatcher\": \"other\", \"acme.token\": \"hunter2\"");
    Result refusal = terminal.call("dispatchers", "--spec", "worker.json");
    refusal.failed(2, "No dispatcher takes worker.json");
    assertThat(refusal.out()).contains("Dispatcher: none", "pins other", "acme.token=(hidden)");
  }
}
