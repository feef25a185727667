package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.UdfException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Marks what a dispatcher's own code threw by mistake, so that no worker is blamed for it. */
final class ConnectorFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  interface Call<T> {
    T run() throws IOException;
  }

  private ConnectorFault(RuntimeException cause) {
    super(cause);
  }

  static <T> T marking(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (UdfException | UncheckedIOException meant) {
      throw meant;
    } catch (RuntimeException e) {
      throw new ConnectorFault(e);
    }
  }
}
