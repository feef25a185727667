package io.udfdispatch.shuffle.coordinator.wire;

import io.udfdispatch.shuffle.MapIndexes;
import io.udfdispatch.shuffle.MergeStatus;

/** One reducer's part of a service's answer. */
public record ReducerStatus(int reduceId, MapIndexes maps, long bytes) implements MergeStatus {}
