package io.udfdispatch.supervisor.environment;

import io.udfdispatch.supervisor.process.LaunchOptions;
import java.time.Duration;

/**
 * The host's limits for environment commands.
 *
 * @param retryAfter how long a failed installation is remembered
 */
public record EnvironmentLimits(
    Duration commandTimeout, Duration retryAfter, LaunchOptions launchOptions) {}
