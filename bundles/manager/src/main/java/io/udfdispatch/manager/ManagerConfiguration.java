package io.udfdispatch.manager;

import io.udfdispatch.manager.session.SessionLimits;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The manager's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch manager",
    description = "Sessions, and the lifetime of dispatchers and scopes.")
public @interface ManagerConfiguration {
  String PID = "io.udfdispatch.manager";

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "How long an unused dispatcher or scope is kept. With 0 it goes with its last session.")
  long idleTimeMillis() default 300_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "How many unused dispatchers are kept. The one that has been unused longest goes first.")
  int maxUnusedDispatchers() default 64;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "How long the removal of a dispatcher waits for its sessions, before it cancels them.")
  long drainTimeMillis() default 30_000;

  @AttributeDefinition(
      min = "1",
      max = "" + SessionLimits.LONGEST_CANCEL_MILLIS,
      required = false,
      description = "How long a worker has to answer a cancel before it is killed. At most 30 s.")
  long cancelTimeoutMillis() default 2_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How long a session may wait for its worker without progress; 0 for no limit.")
  long progressTimeoutMillis() default 0;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "What loading a function may take, even if the progress time-out is shorter.")
  long minLoadTimeoutMillis() default 30_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "The largest batch, in either direction.")
  int maxMessageBytes() default SessionLimits.DEFAULT_MESSAGE_BYTES;

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "What may be queued for each session and direction. One batch may overshoot it.")
  long maxInFlightBytes() default 16 << 20;

  @AttributeDefinition(min = "1", required = false, description = "The largest function.")
  long maxPayloadBytes() default 1 << 30;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "A larger function travels in chunks of this size.")
  int payloadChunkBytes() default 1 << 20;
}
