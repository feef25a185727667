package io.udfdispatch.shuffle.service.component;

import io.udfdispatch.shuffle.service.ShuffleService;
import io.udfdispatch.support.shell.Arguments;
import io.udfdispatch.support.shell.Manual;
import io.udfdispatch.support.shell.RefusedException;
import io.udfdispatch.support.shell.ShellCommand;
import io.udfdispatch.support.text.Text;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.felix.service.command.Descriptor;

/** {@code shuffle:remove}. */
public record RemoveCommand(ShuffleService service) implements ShellCommand {
  private static final String SUMMARY = "Forgets a finished application, and deletes its files.";
  private static final String SYNTAX = "APPLICATION";

  @Descriptor(SUMMARY)
  public void remove(@Descriptor(SYNTAX + Manual.MORE) String... words) {
    invoke(words);
  }

  @Override
  public Manual manual() {
    return new Manual(
        "shuffle",
        "remove",
        SUMMARY,
        SYNTAX,
        Set.of(),
        "Its executors' blocks go too, so an application that still runs will fail.\n");
  }

  @Override
  public void run(Arguments arguments, Consumer<String> out) {
    String id = arguments.operands(1, 1).get(0);
    if (!service.remove(id)) {
      throw new RefusedException(
          "There is no application " + Text.line(id) + ". shuffle:applications lists them.");
    }
    out.accept("The application " + id + " and its files are removed.");
  }
}
