package io.udfdispatch.cli.check;

import io.udfdispatch.cli.function.FunctionOptions;
import io.udfdispatch.cli.platform.SettingOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code udf check}. Every command loads this class, but only {@code check} has lib/check on its
 * class path. So the code that needs those libraries is in {@link CheckRun}.
 */
@Command(
    name = "check",
    description = "Runs a worker through the protocol's rules, given a function that echoes.",
    sortOptions = false,
    customSynopsis = {
      "udf check FUNCTION [OPTIONS]",
      "       udf check --spec FILE --payload FILE --payload-format TAG [OPTIONS]"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:no MUST is broken",
      "1:a MUST is broken, or the worker does not start",
      "2:wrong usage, a sandboxed or remote worker, or the function does not load or echo"
    })
public final class CheckCommand implements Callable<Integer> {
  private static final int DEFAULT_TIMEOUT_SECONDS = 20;

  @Mixin FunctionOptions function = new FunctionOptions();

  @Option(
      names = "--rule",
      paramLabel = "NAME",
      split = ",",
      description = "Tries only these rules, after the rule echo. Default: all.")
  List<String> rules = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest wait for an answer. Default: " + DEFAULT_TIMEOUT_SECONDS + "s.")
  Duration timeout = Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS);

  @Mixin SettingOptions settings = new SettingOptions();

  @Override
  public Integer call() throws InterruptedException {
    return CheckRun.run(this);
  }
}
