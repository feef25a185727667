package io.udfdispatch.validation;

import java.util.List;

/** The columns of a record batch, or the one column of a dictionary. */
public record Batch(int rows, List<Column> columns) {}
