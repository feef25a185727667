package io.udfdispatch.support;

/** The repair for a batch or a function that is over one of the host's size limits. */
public final class SizeAdvice {
  /** Our workers take nothing of this size, whatever the host's settings are. */
  private static final long WORKER_CEILING_BYTES = 1 << 30;

  private SizeAdvice() {}

  /**
   * A sentence that offers a higher setting only if that can work.
   *
   * @param repair what always works, such as "Send smaller batches"
   * @param neededBytes the size that was refused, or the least that it is known to have
   */
  public static String of(String repair, String setting, long neededBytes) {
    return neededBytes < WORKER_CEILING_BYTES
        ? repair + ", or raise " + setting + "."
        : repair + ".";
  }
}
