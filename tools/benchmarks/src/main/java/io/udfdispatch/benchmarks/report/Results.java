package io.udfdispatch.benchmarks.report;

import java.util.List;
import java.util.Map;

/**
 * A run of the benchmarks.
 *
 * @param benchmarks each one's lines, by its name, in the order in which they ran
 */
public record Results(String machine, Map<String, List<Comparison>> benchmarks) {}
