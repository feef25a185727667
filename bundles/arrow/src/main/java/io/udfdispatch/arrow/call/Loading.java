package io.udfdispatch.arrow.call;

import io.udfdispatch.api.Udf;
import io.udfdispatch.validation.WorkerKeys;

/** Sessions that make one of our workers load a function or end it, without a call. */
public final class Loading {
  private Loading() {}

  /** The last argument is a value of {@link WorkerKeys#KEEP_FUNCTION}. Send no input. */
  public static Udf only(Udf function, String keeping) {
    return function.toBuilder()
        .sessionConf(WorkerKeys.KEEP_FUNCTION, keeping)
        .sessionConf(WorkerKeys.LOAD_ONLY, "true")
        .build();
  }
}
