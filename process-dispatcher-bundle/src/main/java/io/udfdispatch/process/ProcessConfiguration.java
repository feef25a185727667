package io.udfdispatch.process;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The process dispatcher's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch process dispatcher",
    description = "The shared memory of workers on pipes.")
public @interface ProcessConfiguration {
  String PID = "io.udfdispatch.process";

  @AttributeDefinition(
      min = "0",
      required = false,
      description =
          "The shared memory of one worker, of which half is for each direction; 0 for none. For batches that are too large for that, each direction can grow to 8 times this size.")
  int sharedMemoryBytes() default 32 << 20;

  @AttributeDefinition(required = false, description = "A folder whose files are memory.")
  String sharedMemoryDirectory() default "/dev/shm";
}
