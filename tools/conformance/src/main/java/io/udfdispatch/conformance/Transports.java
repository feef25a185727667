package io.udfdispatch.conformance;

import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.conformance.grpc.GrpcConnector;
import io.udfdispatch.conformance.rules.RuleRunner;
import io.udfdispatch.conformance.stdio.StdioConnector;
import io.udfdispatch.supervisor.WorkerConnector;
import java.util.Map;

/** Which specifications the check may launch, and how it talks to their workers. */
final class Transports {
  private Transports() {}

  /**
   * Chooses the connector. A pin to another dispatcher is refused, since that one may confine its
   * workers.
   *
   * @throws UdfException if the worker cannot be checked, with what to do instead
   */
  static WorkerConnector connectorFor(WorkerSpecification specification) {
    Map<String, String> properties = specification.properties();
    String worker = properties.get(WorkerSpecification.WORKER);
    if (!"direct".equals(worker)) {
      throw refusal(
          "The specification has worker=%s, so there is nothing to launch, and the check must start and stop the worker itself. Check the same program with a specification that has its command as the runner, and no property \"worker\"."
              .formatted(worker));
    }
    boolean frames = RuleRunner.speaksFrames(specification);
    String own = frames ? "process" : "grpc-direct";
    String pinned = properties.getOrDefault(WorkerSpecification.DISPATCHER, own);
    if (pinned.equals("sandbox")
        || properties.keySet().stream().anyMatch(key -> key.startsWith("sandbox."))) {
      throw refusal(
          "The specification asks for the sandbox, but the check would run it unconfined. If you trust the worker and the echo, check them without the pin and the sandbox.* properties, as the dispatcher process would run them: the frames are the same.");
    }
    if (!pinned.equals(own)) {
      throw refusal(
          "The worker is pinned to the dispatcher %s, but the check starts workers as %s does. If this one may run so, check it without the pin."
              .formatted(pinned, own));
    }
    if (frames) {
      return new StdioConnector();
    }
    return specification
        .connection()
        .map(GrpcConnector::new)
        .orElseThrow(
            () ->
                refusal(
                    "The check does not speak transport=%s. Give the worker a Unix socket, TCP or transport=stdio."
                        .formatted(properties.get(WorkerSpecification.TRANSPORT))));
  }

  private static UdfException refusal(String summary) {
    return UdfException.of(Kind.INVALID_SPECIFICATION, summary);
  }
}
