package io.udfdispatch.supervisor.worker;

import io.udfdispatch.api.WorkerSpecification;
import java.time.Duration;
import java.util.List;

/**
 * The host's limits for a worker.
 *
 * @param start how long it may take to accept connections
 * @param shutdown how long it has to leave of its own accord, before it gets SIGTERM
 * @param grace the time from SIGTERM to SIGKILL
 * @param cap the most that a specification may ask for either
 * @param heartbeatInterval the time between heartbeats
 * @param hungAfter how long it may leave a heartbeat unanswered while using no processor time
 * @param socketFolders where its socket may go
 */
public record WorkerLimits(
    Duration start,
    Duration shutdown,
    Duration grace,
    Duration cap,
    Duration heartbeatInterval,
    Duration hungAfter,
    List<String> socketFolders) {

  /** These limits with the specification's own time-outs. */
  public WorkerLimits tunedBy(WorkerSpecification specification) {
    return new WorkerLimits(
        specification.initializationTimeout().map(this::capped).orElse(start),
        shutdown,
        specification.gracefulTerminationTimeout().map(this::capped).orElse(grace),
        cap,
        heartbeatInterval,
        hungAfter,
        socketFolders);
  }

  private Duration capped(Duration requested) {
    return requested.compareTo(cap) < 0 ? requested : cap;
  }
}
