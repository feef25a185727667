package io.udfdispatch.manager.session;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;

/** Turns what a dispatcher bundle throws into a failure that names the bundle. */
final class DispatcherFaults {
  private DispatcherFaults() {}

  static UdfException explain(FactoryInfo factory, Throwable thrown) {
    if (thrown instanceof UdfException deliberate) {
      return deliberate;
    }
    String summary = "The dispatcher %s %s threw %s";
    return UdfException.builder(
            Kind.DISPATCHER, summary.formatted(factory.name(), factory.version(), thrown))
        .cause(thrown)
        .build();
  }
}
