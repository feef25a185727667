package io.udfdispatch.api;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** How the installed factories answer one specification. Immutable. */
@ProviderType
public interface Selection {
  /** The factory that new sessions get, if any takes the specification. */
  Optional<FactoryInfo> chosen();

  /**
   * Whether the chosen factory has been removed, so that new sessions wait for its return.
   *
   * @since 1.1
   */
  boolean isBeingReplaced();

  /** Every installed factory, best ranked first. */
  List<Candidate> candidates();

  /** One factory's part in a selection. */
  @ProviderType
  interface Candidate {
    FactoryInfo factory();

    /** Why it was chosen or passed over, for a person to read. */
    String reason();
  }
}
