package io.udfdispatch.shuffle.service.component;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The shuffle service's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch shuffle service",
    description = "Receives, merges and serves the blocks of Spark's push-based shuffle.")
public @interface ServiceConfiguration {
  String PID = "io.udfdispatch.shuffle.service";

  @AttributeDefinition(
      min = "0",
      max = "65535",
      required = false,
      description = "The port to listen on; 0 for any that is free.")
  int shufflePort() default 7337;

  @AttributeDefinition(
      required = false,
      description = "The IP address to listen on. Any but loopback needs shuffleSecretFile.")
  String shuffleAddress() default "127.0.0.1";

  @AttributeDefinition(
      required = false,
      description = "A file with the value of spark.authenticate.secret; empty for no secret.")
  String shuffleSecretFile() default "";

  @AttributeDefinition(
      required = false,
      description = "The folders below which executors keep blocks; none for the temp folder.")
  String[] shuffleDirectories() default {};

  @AttributeDefinition(
      min = "0",
      required = false,
      description = "How long after its last request an application is removed; 0 for never.")
  long shuffleIdleMillis() default 86_400_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "How long a client may be silent within a message, or before it authenticates.")
  int shuffleStallMillis() default 10_000;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "The memory for kept answers. Past it, no further merge is finalized.")
  long shuffleAnswerBytes() default 268_435_456;
}
