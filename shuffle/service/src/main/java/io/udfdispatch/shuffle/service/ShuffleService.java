package io.udfdispatch.shuffle.service;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The running shuffle service. Thread-safe, and only {@link #remove} waits for the disk. Once its
 * bundle has stopped, it has no address and no applications.
 */
@ProviderType
public interface ShuffleService {
  /** An application that has registered an executor, at one moment. Immutable. */
  @ProviderType
  interface Application {
    String id();

    /** How many executors it has registered. */
    int executors();

    /** How many of its shuffles have a kept answer. */
    int finalizedShuffles();

    /** The time since its last request. */
    Duration idleTime();
  }

  /** Where it listens. Empty if its settings were refused, or its port is taken. */
  Optional<InetSocketAddress> address();

  /** In the order of their ids. */
  List<Application> applications();

  /**
   * Forgets a finished application, and returns once its merged files and its executors' blocks are
   * deleted. Spark does not say when an application ends, so call this when you know.
   *
   * @return false if there is no such application
   * @throws IllegalStateException if the wait is interrupted or passes a minute. The deletion goes
   *     on.
   */
  boolean remove(String applicationId);
}
