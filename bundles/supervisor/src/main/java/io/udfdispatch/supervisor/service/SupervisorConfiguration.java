package io.udfdispatch.supervisor.service;

/**
 * The supervisor's settings, as Config Admin holds them under {@code io.udfdispatch.supervisor}.
 */
public @interface SupervisorConfiguration {
  /** How long a worker may take to accept connections, unless its specification says. */
  long workerStartTimeoutMillis() default 10_000;

  /** The time from SIGTERM to SIGKILL, unless the worker's specification says. */
  long terminationGraceMillis() default 5_000;

  /** The most that a specification may ask for either of those. */
  long maxSpecificationTimeoutMillis() default 30_000;

  /** How long a worker has to leave after the protocol's Shutdown, before it gets SIGTERM. */
  long shutdownTimeoutMillis() default 1_000;

  /** How long a verification, installation or clean-up may run. */
  long environmentCommandTimeoutMillis() default 600_000;

  long heartbeatIntervalMillis() default 10_000;

  /** How long a worker may leave a heartbeat unanswered while it uses no processor time. */
  long hungAfterMillis() default 60_000;

  /** Where workers' sockets go. If empty, the shortest temp folder that is usable. */
  String socketDirectory() default "";
}
