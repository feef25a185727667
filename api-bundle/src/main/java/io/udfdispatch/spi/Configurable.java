package io.udfdispatch.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A component's settings as it has taken them, which Config Admin cannot tell. Register it as an
 * OSGi service, and the embedded host and the console will offer those settings. Must be
 * thread-safe, and must not block.
 *
 * <p>A setting's value is Config Admin's, else that of the framework property {@code udf.NAME},
 * else its default. No two components may use one name. In text, commas separate a list's items.
 */
@ConsumerType
public interface Configurable {
  /** What comes before a setting's name in a framework or system property. */
  String PROPERTY_PREFIX = "udf.";

  /** Where Config Admin holds the settings. */
  String pid();

  /** The values in force, by name. */
  Map<String, String> values();

  /** The default of every setting, by name. */
  Map<String, String> defaults();

  /** A sentence for each value that was last given and is not in force. It names the setting. */
  List<String> refusals();

  /** Why this value would be refused, if it would. Changes nothing. */
  Optional<String> objection(String name, String value);
}
