package io.udfdispatch.grpc.remote.settings;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.settings.PropertyGroup;

/** The properties that grpc-remote reads. Each prints as its key. */
public enum Property {
  ADDRESSES("addresses"),
  CERTIFICATE_FILE("certificateFile"),
  KEY_FILE("keyFile"),
  CA_FILE("caFile"),
  SERVER_NAME("serverName"),
  TOKEN_FILE("tokenFile"),
  SHARED("shared"),
  WAIT_MILLIS("waitMillis"),
  KEEP_ALIVE_MILLIS("keepAliveMillis");

  static final String PREFIX = "remote.";

  private final String key;

  Property(String name) {
    key = PREFIX + name;
  }

  /** A refusal of the specification. The fault continues a sentence that names the property. */
  UdfException invalid(String fault) {
    return PropertyGroup.invalid("The property " + key + " " + fault);
  }

  @Override
  public String toString() {
    return key;
  }
}
