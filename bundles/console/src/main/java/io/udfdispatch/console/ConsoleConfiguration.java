package io.udfdispatch.console;

import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The console's settings. */
@ObjectClassDefinition(
    name = "UDF Dispatch console",
    description = "The status page, the metrics and the health check.")
public @interface ConsoleConfiguration {
  String PID = "io.udfdispatch.console";

  @AttributeDefinition(
      min = "0",
      max = "65535",
      required = false,
      description = "The port of the page, /metrics and /health; 0 for none.")
  int consolePort() default 9470;

  @AttributeDefinition(
      required = false,
      description =
          "The IP address to listen on. Whoever can reach it can read /metrics and /health.")
  String consoleAddress() default "127.0.0.1";

  @AttributeDefinition(
      required = false,
      description = "The host names to answer to, besides localhost and the server's own address.")
  String[] consoleHostNames() default {};

  @AttributeDefinition(
      required = false,
      description =
          "A file with a fixed token that opens the status page too, as for a proxy; empty for none.")
  String consoleTokenFile() default "";

  @AttributeDefinition(
      min = "1",
      required = false,
      description =
          "How many failures in a row of one specification's workers make the health bad.")
  int unhealthyAfterFailures() default 5;

  @AttributeDefinition(
      min = "1",
      required = false,
      description = "How long the health stays bad after the latest of those failures.")
  long unhealthyForMillis() default 300_000;
}
