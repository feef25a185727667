package io.udfdispatch.manager.selection;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.udfdispatch.api.FactoryInfo;
import io.udfdispatch.api.Selection;
import io.udfdispatch.api.UdfException;
import io.udfdispatch.api.UdfException.Kind;
import io.udfdispatch.api.WorkerSpecification;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The choice of a factory for one specification. Among those that take it, each name is represented
 * by its newest version, and the highest ranking wins. A tie goes to the first name in alphabetical
 * order, so that the order of installation never matters.
 */
public final class FactorySelection implements Selection {
  private static final Comparator<Entry> BY_RANK =
      comparingInt((Entry entry) -> entry.factory.ranking())
          .reversed()
          .thenComparing(entry -> entry.factory.name())
          .thenComparing(comparing((Entry entry) -> entry.factory.bundleVersion()).reversed());

  /** A factory with the description that it had when the choice was made. */
  private record Entry(InstalledFactory installed, FactoryDescription factory) {}

  private record Verdict(FactoryInfo factory, String reason) implements Candidate {}

  private final Map<String, String> properties;
  private final List<Entry> ranked;
  private final List<Entry> willing;
  private final Optional<Entry> winner;

  public FactorySelection(
      Collection<InstalledFactory> factories, WorkerSpecification specification) {
    properties = specification.properties();
    ranked = rank(factories);
    willing = ranked.stream().filter(entry -> objection(entry).isEmpty()).toList();
    winner = willing.stream().filter(entry -> newerThan(entry).isEmpty()).findFirst();
  }

  /** The factories' descriptions, best ranked first. */
  public static List<FactoryInfo> describe(Collection<InstalledFactory> factories) {
    return rank(factories).stream().<FactoryInfo>map(Entry::factory).toList();
  }

  private static List<Entry> rank(Collection<InstalledFactory> factories) {
    return factories.stream()
        .map(installed -> new Entry(installed, installed.description()))
        .sorted(BY_RANK)
        .toList();
  }

  public Optional<InstalledFactory> winner() {
    return winner.map(Entry::installed);
  }

  @Override
  public Optional<FactoryInfo> chosen() {
    return winner.map(Entry::factory);
  }

  @Override
  public List<Candidate> candidates() {
    return ranked.stream()
        .<Candidate>map(entry -> new Verdict(entry.factory, reason(entry)))
        .toList();
  }

  /** The failure for a specification that nobody takes. */
  public UdfException refusal() {
    StringBuilder summary =
        new StringBuilder("No dispatcher takes a specification with the properties " + properties);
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

  private Optional<FactoryDescription> newerThan(Entry entry) {
    return willing.stream()
        .map(Entry::factory)
        .filter(other -> other.name().equals(entry.factory.name()))
        .filter(other -> other.bundleVersion().compareTo(entry.factory.bundleVersion()) > 0)
        .max(comparing(FactoryDescription::bundleVersion));
  }

  private String reason(Entry entry) {
    return objection(entry)
        .or(() -> newerThan(entry).map(newer -> "it is superseded by version " + newer.version()))
        .orElseGet(() -> standing(entry, winner.orElseThrow()));
  }

  private static String standing(Entry entry, Entry best) {
    if (entry.equals(best)) {
      return "it is the best ranked of those that match";
    }
    return entry.factory.ranking() < best.factory.ranking()
        ? "it matches, but " + best.factory + " has a higher ranking"
        : "it matches, but " + best.factory + " has the same ranking and comes first";
  }
}
