package io.udfdispatch.supervisor.service;

/**
 * The supervisor's settings, as Config Admin holds them under {@code io.udfdispatch.supervisor}.
 */
public @interface SupervisorConfiguration {
  /** How many workers may exist on this host, with those that are starting or stopping. */
  int maxWorkers() default 64;

  /** How many of them one scope may have; 0 for all. */
  int maxWorkersPerScope() default 0;

  /** How many sessions share a worker that supports concurrent functions. */
  int maxSessionsPerWorker() default 8;

  /** How long a session waits for room under those caps. */
  long maxWorkerWaitMillis() default 60_000;

  int maxWaitingSessions() default 1_024;

  /** How many workers each dispatcher starts ahead, for whichever scope needs one next. */
  int spareWorkers() default 0;

  /** How long a scope's worker is kept without a session. */
  long workerIdleMillis() default 60_000;

  /** The age at which a worker stops taking sessions; 0 for none. */
  long maxWorkerAgeMillis() default 3_600_000;

  /** How many sessions a worker takes in all; 0 for any number. */
  long maxWorkerUses() default 0;

  /** The resident size, with its descendants, at which a worker is killed; 0 for none. */
  long maxWorkerBytes() default 0;

  /** The size at which a worker is not used again; 0 for three quarters of that cap. */
  long retireAboveBytes() default 0;

  /** The size of a worker's numeric thread pools; 0 for its share of the processors. */
  int numericThreads() default 0;

  /** Whether workers and environment commands get the host's environment variables. */
  boolean inheritEnvironment() default true;

  /** Those that they get even if not. A name that ends in {@code *} is a prefix. */
  String[] passedVariables() default {"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_*"};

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

  /** How long a failed installation is remembered before it is tried again. */
  long installationRetryMillis() default 30_000;

  long heartbeatIntervalMillis() default 10_000;

  /** How long a worker may leave a heartbeat unanswered while it uses no processor time. */
  long hungAfterMillis() default 60_000;

  /** Where workers' sockets go. If empty, the shortest temp folder that is usable. */
  String socketDirectory() default "";
}
