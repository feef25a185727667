package io.udfdispatch.cli.run;

import io.udfdispatch.arrow.ArrowDataException;
import io.udfdispatch.arrow.call.ArrowCall;
import io.udfdispatch.cli.failure.Failure;

/**
 * The messages for data that cannot go to a function or come back from it.
 *
 * @param declared whether the user gave --returns
 */
record DataErrors(boolean declared) implements ArrowCall.FailureTranslator {
  @Override
  public Failure noOutputSchema() {
    return Failure.usage(
        "This worker does not say which columns it returns. Add --returns input if they are"
            + " the input's, or list them, as in --returns 'a bigint, b varchar'.");
  }

  @Override
  public Failure badInput(ArrowDataException failure) {
    return Failure.usage("Cannot send the input. " + failure.getMessage());
  }

  @Override
  public Failure badValue(ArrowDataException failure) {
    return Failure.ofExecution("The function's result is not valid. " + failure.getMessage());
  }

  @Override
  public Failure badOutput(ArrowDataException failure) {
    return Failure.ofExecution(
        "Cannot read the worker's output. %s\n%s"
            .formatted(
                failure.getMessage(),
                "It must send one Arrow RecordBatch message at a time"
                    + (declared ? ", with the columns of --returns." : ".")));
  }
}
