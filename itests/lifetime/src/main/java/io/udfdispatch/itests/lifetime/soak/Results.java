package io.udfdispatch.itests.lifetime.soak;

import io.udfdispatch.api.FactoryInfo;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What has come of the sessions so far. Thread-safe. */
final class Results {
  private static final int FAULTS_SHOWN = 20;

  private final Map<Disturbance, Map<String, Long>> outcomes = new EnumMap<>(Disturbance.class);
  private final Set<String> versionsThatServed = new HashSet<>();
  private long scopes;
  private long sessions;
  private long calls;
  private long rows;
  private long faults;
  private int mostWorkers;

  synchronized void scopeEnded() {
    scopes++;
  }

  synchronized long scopes() {
    return scopes;
  }

  synchronized void sessionEnded(Disturbance disturbance, String outcome, long rightRows) {
    sessions++;
    rows += rightRows;
    outcomes.computeIfAbsent(disturbance, key -> new TreeMap<>()).merge(outcome, 1L, Long::sum);
  }

  synchronized void callsEnded(long count) {
    calls += count;
  }

  synchronized void served(FactoryInfo factory) {
    versionsThatServed.add(factory.name() + " " + factory.version());
  }

  synchronized boolean hasServed(String dispatcher, String version) {
    return versionsThatServed.contains(dispatcher + " " + version);
  }

  synchronized void sawWorkers(int count) {
    mostWorkers = Math.max(mostWorkers, count);
  }

  synchronized int mostWorkers() {
    return mostWorkers;
  }

  synchronized void fault(String description) {
    if (++faults <= FAULTS_SHOWN) {
      System.out.println("FAULT " + description);
    }
  }

  synchronized long faults() {
    return faults;
  }

  synchronized void print(PrintStream out) {
    out.printf(
        Locale.ROOT,
        "%,d scopes, %,d sessions, %,d rows and %,d calls of handles checked, at most %d workers at once%n%n",
        scopes,
        sessions,
        rows,
        calls,
        mostWorkers);
    outcomes.forEach(
        (disturbance, counts) -> out.printf(Locale.ROOT, "%-12s %s%n", disturbance, counts));
  }
}
