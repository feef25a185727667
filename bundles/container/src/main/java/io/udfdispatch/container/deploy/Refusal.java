package io.udfdispatch.container.deploy;

import java.io.IOException;

/** Why a file cannot be used. The message follows "Cannot use FILE: ". */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason);
  }

  /** File Install does not see a change of permissions. */
  static Refusal unreadable(IOException failure) {
    return new Refusal("it cannot be read (" + failure + "). Mend that, then touch it.");
  }
}
