package io.udfdispatch.sandbox;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The sandbox's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch sandbox",
    description = "What a worker inside bubblewrap gets.")
public @interface SandboxConfiguration {
  String PID = "io.udfdispatch.sandbox";

  @AttributeDefinition(
      required = false,
      description = "Bubblewrap's program. A name without a slash is looked up on the host's PATH.")
  String sandboxProgram() default "bwrap";

  @AttributeDefinition(
      required = false,
      description = "What every sandbox may read, if it exists. A name that ends in * is a prefix.")
  String[] sandboxRuntimePaths() default {
    "/usr/bin",
    "/usr/sbin",
    "/usr/include",
    "/usr/lib*",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib*",
    "/usr/local/share",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/java*",
    "/etc/ld.so.cache",
    "/etc/localtime"
  };

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "The size of a sandbox's /tmp, and of its /dev/shm. Both are memory.")
  long sandboxTempBytes() default 256 << 20;
}
