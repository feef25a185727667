package io.udfdispatch.supervisor.process;

import io.udfdispatch.supervisor.process.ProcessTable.Row;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A process and all that stems from it: its group, whatever carries its mark, whatever was seen to
 * belong earlier, and the descendants of those.
 *
 * <p>Members are held by handles, which know their process's start time, so a pid that is reused
 * after its member was found is never signalled. Methods are for the process's owner, unless they
 * say otherwise.
 */
public final class ProcessTree {
  private final ProcessHandle root;
  private final boolean rootEncloses;
  private final String mark;
  private final ProcessTable table;
  private volatile Map<Long, ProcessHandle> members;
  private Set<Long> measured = Set.of();

  ProcessTree(ProcessHandle root, boolean rootEncloses, String mark, ProcessTable table) {
    this.root = root;
    this.rootEncloses = rootEncloses;
    this.mark = mark;
    this.table = table;
    members = Map.of(root.pid(), root);
  }

  /** A cheap {@link #search}, which may find a new member half a second late. */
  public void searchCheaply() {
    // A pid from an old reading may be another process's by now, so it is only a reason to look.
    if (!select(table.recent(), stillAlive().keySet()).equals(members.keySet())) {
      search();
    }
  }

  /** Finds the running members, to be measured and ended. Returns whether there are any. */
  public boolean search() {
    Map<Long, ProcessHandle> found = stillAlive();
    Set<Long> pids = select(table.read(), found.keySet());
    found.keySet().retainAll(pids);
    pids.forEach(pid -> found.computeIfAbsent(pid, key -> ProcessHandle.of(key).orElse(null)));
    members = found;
    return !found.isEmpty();
  }

  /**
   * Whether a member, as of now, holds the TCP socket with these addresses. For any thread, but it
   * blocks.
   *
   * @throws IOException if the system does not say
   */
  public boolean holdsSocket(InetSocketAddress own, InetSocketAddress peer) throws IOException {
    return table.holdsSocket(select(table.read(), stillAlive().keySet()), own, peer);
  }

  private Map<Long, ProcessHandle> stillAlive() {
    Map<Long, ProcessHandle> alive = new HashMap<>(members);
    alive.values().removeIf(process -> !process.isAlive());
    return alive;
  }

  private Set<Long> select(List<Row> rows, Set<Long> known) {
    // The system reuses a group's id only when the group is empty.
    boolean reused = !root.isAlive() && ProcessHandle.of(root.pid()).isPresent();
    Set<Long> pids = new HashSet<>(known);
    boolean grew = true;
    while (grew) {
      grew = false;
      for (Row row : rows) {
        boolean inGroup = !reused && row.group() == root.pid();
        if (inGroup || row.mark().equals(mark) || pids.contains(row.parent())) {
          grew |= pids.add(row.pid());
        }
      }
    }
    // Only its parent can reap a zombie, so it counts as gone.
    rows.stream().filter(row -> !row.running()).map(Row::pid).forEach(pids::remove);
    return pids;
  }

  /**
   * Sends SIGTERM, save to an enclosure, which would take the rest with it at once. Unlike {@link
   * Process#destroy}, this leaves the pipes open for the last output.
   */
  void terminate() {
    members.values().stream()
        .filter(member -> !(rootEncloses && member.equals(root)))
        .forEach(ProcessHandle::destroy);
  }

  void kill() {
    members.values().forEach(ProcessHandle::destroyForcibly);
  }

  /** A quick check that can miss a live process. Zombies have no command, and so count as dead. */
  boolean isKnownToRun() {
    return members.values().stream()
        .anyMatch(process -> process.isAlive() && process.info().command().isPresent());
  }

  /** The processor time that the known members have used. For any thread. */
  public Duration cpuTime() {
    return members.keySet().stream().map(table::cpuTime).reduce(Duration.ZERO, Duration::plus);
  }

  long residentBytes() {
    return members.keySet().stream().mapToLong(table::residentBytes).sum();
  }

  /**
   * Forked processes share most of their pages, which the sum of their sizes counts many times. A
   * descendant counts from the second time that it is measured: for the moment between vfork and
   * exec, it reports all of its parent's memory as its own.
   */
  public long unsharedBytes() {
    Set<Long> pids = members.keySet();
    Set<Long> earlier = measured;
    measured = pids;
    return pids.size() == 1
        ? residentBytes()
        : pids.stream()
            .filter(pid -> pid == root.pid() || earlier.contains(pid))
            .mapToLong(table::proportionalBytes)
            .sum();
  }
}
