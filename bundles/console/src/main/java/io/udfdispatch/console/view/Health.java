package io.udfdispatch.console.view;

import io.udfdispatch.console.activity.FailureRuns;
import io.udfdispatch.console.host.Host;
import io.udfdispatch.console.text.Scopes;
import io.udfdispatch.support.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Whether the platform can be trusted with work. It takes no snapshot. Thread-safe. */
public final class Health {
  private static final int MOST_COMPLAINTS = 20;

  private final Host host;
  private final FailureRuns runs;

  public Health(Host host, FailureRuns runs) {
    this.host = host;
    this.runs = runs;
  }

  public boolean isGood() {
    return publicComplaint().isEmpty();
  }

  /** Why the health is bad, in words that anyone may read: they name and quote nothing. */
  public Optional<String> publicComplaint() {
    int bad = runs.bad().size();
    String failing =
        "The workers of %s keep failing. The status page and udf:logs say why."
            .formatted(Words.count(bad, "specification"));
    return platformComplaint().or(() -> bad == 0 ? Optional.empty() : Optional.of(failing));
  }

  /** A line for each reason why the health is bad, the longest runs first. */
  public List<String> complaints(Specifications names) {
    Optional<String> platform = platformComplaint();
    if (platform.isPresent()) {
      return List.of(platform.get());
    }
    return runs.bad().stream()
        .sorted(Comparator.comparingLong(FailureRuns.Run::failures).reversed())
        .limit(MOST_COMPLAINTS)
        .map(
            run ->
                "The workers of %s have had %s since they last served a session. The latest: %s"
                    .formatted(
                        names.label(run.specification()),
                        Words.count(run.failures(), "failure"),
                        run.latest()))
        .toList();
  }

  /** A line for each scope whose workers keep failing. That alone leaves the health good. */
  public List<String> scopeTroubles(Specifications names) {
    return runs.scopesInTrouble().stream()
        .sorted(Comparator.comparingLong(each -> -each.run().failures()))
        .limit(MOST_COMPLAINTS)
        .map(
            each ->
                "The scope %s has had %s in a row on %s. The latest: %s"
                    .formatted(
                        Scopes.name(each.scope()),
                        Words.count(each.run().failures(), "failure"),
                        names.label(each.run().specification()),
                        each.run().latest()))
        .toList();
  }

  private Optional<String> platformComplaint() {
    if (host.isStopping()) {
      return Optional.of("The container is stopping, and takes no new sessions.");
    }
    return host.manager().isEmpty() ? Optional.of(Host.NO_MANAGER) : Optional.empty();
  }
}
