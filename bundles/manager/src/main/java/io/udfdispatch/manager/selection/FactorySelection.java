package io.udfdispatch.manager.selection;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import io.udfdispatch.manager.selection.InstalledFactory.State;
import io.udfdispatch.support.text.ShownProperties;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The choice of a factory for one specification. Among those that take it, each name is represented
 * by its newest version that is neither broken nor outgoing, and the highest ranking wins. A tie
 * goes to the first name in alphabetical order, so that the order of installation never matters.
 */
public final class FactorySelection implements Selection {
  private static final Comparator<Entry> BY_RANK =
      comparingInt((Entry entry) -> entry.factory.ranking())
          .reversed()
          .thenComparing(entry -> entry.factory.name())
          .thenComparing(comparing((Entry entry) -> entry.factory.bundleVersion()).reversed());

  private static final Comparator<Entry> BY_PREFERENCE =
      comparing((Entry entry) -> entry.fault.isEmpty())
          .thenComparing(entry -> !entry.outgoing)
          .thenComparing(entry -> entry.factory.bundleVersion());

  /** A factory as it was when the choice was made. */
  private record Entry(
      InstalledFactory installed,
      FactoryDescription factory,
      Optional<String> fault,
      boolean outgoing,
      boolean beingReplaced) {
    Entry(InstalledFactory installed) {
      this(
          installed,
          installed.description(),
          installed.fault(),
          installed.isOutgoing(),
          installed.state() != State.INSTALLED);
    }
  }

  private record ExplainedCandidate(FactoryInfo factory, String reason) implements Candidate {}

  private final Map<String, String> properties;
  private final List<Entry> ranked;
  private final List<Entry> matching;
  private final Optional<Entry> winner;

  public FactorySelection(
      Collection<InstalledFactory> factories, WorkerSpecification specification) {
    properties = specification.properties();
    ranked = rank(factories);
    matching = ranked.stream().filter(entry -> objection(entry).isEmpty()).toList();
    winner = matching.stream().filter(entry -> preferredOver(entry).isEmpty()).findFirst();
  }

  /** The factories' descriptions, best ranked first. */
  public static List<FactoryInfo> describe(Collection<InstalledFactory> factories) {
    return rank(factories).stream().<FactoryInfo>map(Entry::factory).toList();
  }

  private static List<Entry> rank(Collection<InstalledFactory> factories) {
    return factories.stream().map(Entry::new).sorted(BY_RANK).toList();
  }

  public Optional<InstalledFactory> winner() {
    return winner.map(Entry::installed);
  }

  /** Whether another version could serve if the winner turns out to be broken. */
  public boolean hasFallback() {
    return winner.stream().flatMap(this::versionsOf).filter(each -> each.fault.isEmpty()).count()
        > 1;
  }

  @Override
  public Optional<FactoryInfo> chosen() {
    return winner.map(Entry::factory);
  }

  @Override
  public boolean isBeingReplaced() {
    return winner.filter(Entry::beingReplaced).isPresent();
  }

  @Override
  public List<Candidate> candidates() {
    return ranked.stream()
        .<Candidate>map(entry -> new ExplainedCandidate(entry.factory, reason(entry)))
        .toList();
  }

  /** The failure for a specification that nobody takes. */
  public UdfException refusal() {
    StringBuilder summary =
        new StringBuilder(
            "No dispatcher takes a specification with the properties "
                + ShownProperties.of(properties));
    summary.append(ranked.isEmpty() ? ": none is installed." : ".");
    candidates()
        .forEach(each -> summary.append("\n  " + each.factory() + ": " + each.reason() + "."));
    summary.append("\nChange the properties, or install a dispatcher bundle that takes them.");
    return UdfException.of(Kind.NO_DISPATCHER, summary.toString());
  }

  private Optional<String> objection(Entry entry) {
    String pin = properties.get(WorkerSpecification.DISPATCHER);
    if (pin != null && !pin.equals(entry.factory.name())) {
      return Optional.of("the specification pins " + pin);
    }
    return entry.factory.objectionTo(properties);
  }

  private Stream<Entry> versionsOf(Entry entry) {
    return matching.stream().filter(other -> other.factory.name().equals(entry.factory.name()));
  }

  private Optional<Entry> preferredOver(Entry entry) {
    return versionsOf(entry)
        .filter(other -> BY_PREFERENCE.compare(other, entry) > 0)
        .max(BY_PREFERENCE);
  }

  private String reason(Entry entry) {
    return objection(entry)
        .or(() -> preferredOver(entry).map(preferred -> whyPassedOver(entry, preferred.factory)))
        .orElseGet(() -> rankReason(entry, winner.orElseThrow()));
  }

  private static String whyPassedOver(Entry entry, FactoryDescription preferred) {
    return entry
        .fault
        .map(fault -> "it is broken, so version " + preferred.version() + " serves (" + fault + ")")
        .orElse("it is superseded by version " + preferred.version());
  }

  private static String rankReason(Entry entry, Entry best) {
    if (entry.equals(best)) {
      return "it is the best ranked of those that match"
          + (entry.beingReplaced ? ", but is being replaced, and new sessions wait for that" : "");
    }
    return entry.factory.ranking() < best.factory.ranking()
        ? "it matches, but " + best.factory + " has a higher ranking"
        : "it matches, but " + best.factory + " has the same ranking and comes first";
  }
}
