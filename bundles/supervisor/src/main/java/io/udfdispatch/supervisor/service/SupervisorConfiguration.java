package io.udfdispatch.supervisor.service;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The supervisor's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch supervisor",
    description = "Worker processes, their pools and their environments.")
public @interface SupervisorConfiguration {
  String PID = "io.udfdispatch.supervisor";

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "How many workers may exist on this host, with those that are starting or stopping.")
  int maxWorkers() default 64;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "How many workers one scope may have. With 0, a named scope that has some in use cannot take the last eighth of maxWorkers.")
  int maxWorkersPerScope() default 0;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "How many sessions share a worker that supports concurrent functions.")
  int maxSessionsPerWorker() default 8;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "How long a session waits for room under the caps on workers.")
  long maxWorkerWaitMillis() default 60_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How many sessions may wait for a worker.")
  int maxWaitingSessions() default 1_024;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "How many workers each dispatcher starts ahead, for whichever scope needs one next.")
  int spareWorkers() default 0;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How long a scope's worker is kept without a session.")
  long workerIdleMillis() default 60_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "The age at which a worker stops taking sessions; 0 for none.")
  long maxWorkerAgeMillis() default 3_600_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How many sessions a worker takes in all; 0 for any number.")
  long maxWorkerUses() default 0;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "The resident size, with its descendants, at which a worker is killed; 0 for none.")
  long maxWorkerBytes() default 0;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "The size at which a worker is not used again; 0 for three quarters of maxWorkerBytes.")
  long retireAboveBytes() default 0;

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "The size of a worker's numeric thread pools; 0 for its share of the processors.")
  int numericThreads() default 0;

  @AttributeDefinition(
      required = false,
      description =
          "Whether workers and environment commands get the host's environment variables.")
  boolean inheritEnvironment() default true;

  @AttributeDefinition(
      required = false,
      description =
          "The variables that workers get even without inheritEnvironment. A name that ends in * is a prefix.")
  String[] passedVariables() default {"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_*"};

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "How long a worker may take to accept connections, unless its specification says.")
  long workerStartTimeoutMillis() default 10_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "The time from SIGTERM to SIGKILL, unless the worker's specification says.")
  long terminationGraceMillis() default 5_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "The most that a specification may ask for a worker's start or its grace.")
  long maxSpecificationTimeoutMillis() default 30_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "How long a worker has to leave after the protocol's Shutdown, before it gets SIGTERM.")
  long shutdownTimeoutMillis() default 1_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "How long a verification, installation or clean-up may run.")
  long environmentCommandTimeoutMillis() default 600_000;

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How long a failed installation is remembered before it is tried again.")
  long installationRetryMillis() default 30_000;

  @AttributeDefinition(min = "1", required = false, description = "The time between heartbeats.")
  long heartbeatIntervalMillis() default 10_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "How long a worker may leave a heartbeat unanswered while it uses no processor time.")
  long hungAfterMillis() default 60_000;

  @AttributeDefinition(
      required = false,
      description = "Where workers' sockets go. If empty, the shortest temp folder that is usable.")
  String socketDirectory() default "";
}
