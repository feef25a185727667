package io.udfdispatch.shuffle.service.component;

import io.udfdispatch.shuffle.service.ShuffleService;
import io.udfdispatch.support.Addresses;
import io.udfdispatch.support.Words;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.ShellCommand;
import io.udfdispatch.support.text.Table;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code shuffle:applications}. */
public record ApplicationsCommand(ShuffleService service) implements ShellCommand {
  private static final String SUMMARY = "Lists the applications of the shuffle service.";

  @Descriptor(SUMMARY)
  public void applications(@Descriptor(Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "shuffle",
        "applications",
        SUMMARY,
        "",
        Set.of(),
        "FINALIZED counts the shuffles whose answer is kept.\n");
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    arguments.operands(0, 0);
    out.accept(
        service
            .address()
            .map(address -> "The service listens on " + Addresses.show(address) + ".")
            .orElse("The service does not listen. The log says why."));
    Table<ShuffleService.Application> table =
        new Table<>(service.applications())
            .words("Application", ShuffleService.Application::id)
            .amount("Executors", ShuffleService.Application::executors)
            .amount("Finalized", ShuffleService.Application::finalizedShuffles)
            .amount(
                "Idle", each -> Words.duration(each.idleTime().truncatedTo(ChronoUnit.SECONDS)));
    out.accept(table.renderOr("No application has registered."));
  }
}
