package io.udfdispatch.supervisor.process;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A process and the descendants that it has been seen to have. They are remembered, because an
 * orphan can no longer be traced to it. A handle knows its process's start time, so a pid that has
 * been reused is never signalled. Confined to the thread that owns the process.
 */
final class ProcessTree {
  private final ProcessHandle root;
  private final Set<ProcessHandle> descendants = new LinkedHashSet<>();

  ProcessTree(ProcessHandle root) {
    this.root = root;
  }

  void refresh() {
    descendants.removeIf(process -> !process.isAlive());
    // A living root covers all but the orphans, and each search reads the whole process table.
    Set<ProcessHandle> found = new LinkedHashSet<>();
    for (ProcessHandle process : members().toList()) {
      if (!found.contains(process) && process.isAlive()) {
        process.descendants().forEach(found::add);
      }
    }
    descendants.addAll(found);
  }

  /** Sends SIGTERM. Unlike {@link Process#destroy}, this leaves the pipes open for last words. */
  void terminate() {
    refresh();
    members().forEach(ProcessHandle::destroy);
  }

  void kill() {
    refresh();
    members().forEach(ProcessHandle::destroyForcibly);
  }

  /** A zombie has no command. It counts as gone, since only its new parent can reap it. */
  boolean hasRunningDescendants() {
    return descendants.stream()
        .anyMatch(process -> process.isAlive() && process.info().command().isPresent());
  }

  Duration cpuTime() {
    return members()
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private Stream<ProcessHandle> members() {
    return Stream.concat(Stream.of(root), descendants.stream());
  }
}
