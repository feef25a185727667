package io.udfdispatch.shuffle;

/**
 * Names one merge.
 *
 * @param attemptId the application's attempt, or {@link #NO_ATTEMPT}
 * @param mergeId starts at 0, and rises when a stage has to be run again from nothing
 */
public record ShuffleMerge(String appId, int attemptId, int shuffleId, int mergeId) {
  /** What an application has outside YARN's cluster mode. */
  public static final int NO_ATTEMPT = -1;

  private static final int LONGEST_APP_ID = 1000;

  public ShuffleMerge {
    if (appId.isEmpty() || appId.length() > LONGEST_APP_ID) {
      throw new IllegalArgumentException("An application's id must have 1 to 1,000 characters.");
    }
    if (attemptId < NO_ATTEMPT) {
      throw new IllegalArgumentException("An attempt is at least -1, not " + attemptId + ".");
    }
    if (shuffleId < 0 || mergeId < 0) {
      throw new IllegalArgumentException("Neither a shuffle's id nor a merge's can be negative.");
    }
  }

  /** A shuffle's first merge, in an application with no attempts. */
  public static ShuffleMerge of(String appId, int shuffleId) {
    return new ShuffleMerge(appId, NO_ATTEMPT, shuffleId, 0);
  }
}
