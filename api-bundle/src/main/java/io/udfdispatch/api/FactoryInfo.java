package io.udfdispatch.api;

import org.osgi.annotation.versioning.ProviderType;

/** An installed dispatcher factory. Immutable. */
@ProviderType
public interface FactoryInfo {
  /** Its {@code dispatcher.name}. */
  String name();

  /** The version of the bundle that registered it. */
  String version();

  /** Its {@code service.ranking}. */
  int ranking();

  /** Its {@code dispatcher.filter}: an LDAP filter over a specification's properties. */
  String filter();
}
