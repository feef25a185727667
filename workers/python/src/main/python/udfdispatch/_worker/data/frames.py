"""Arrow to pandas and back. Importing this imports pandas.

Columns arrive in the form that pyarrow and PySpark give them, except where that form would
change a value, as floats do to large integers beside a null.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from udfdispatch._worker.data import types, values
from udfdispatch._worker.data.conform import cast_exactly, conform
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError


class Dtypes:
    """Converts columns both ways."""

    def to_frame(self, batch: pa.RecordBatch) -> pd.DataFrame:
        columns = dict(enumerate(map(self.convert, batch.columns)))
        # A copy, since functions change their frames in place and Arrow's memory is read-only.
        frame = pd.DataFrame(columns, index=pd.RangeIndex(batch.num_rows), copy=True)
        frame.columns = batch.schema.names
        return frame

    def to_series(self, array: pa.Array, name: str) -> pd.Series:
        return pd.Series(self.convert(array), name=name, copy=True)

    def convert(self, array: pa.Array) -> pd.Series:
        """The result may share Arrow's memory."""
        kind = array.type
        if array.null_count and pa.types.is_integer(kind):
            dtype = pd.api.types.pandas_dtype(str(kind).capitalize().replace("Uint", "UInt"))
            return array.to_pandas(types_mapper={kind: dtype}.get)
        if array.null_count and pa.types.is_boolean(kind):
            return array.to_pandas(types_mapper={kind: pd.BooleanDtype()}.get)
        if not types.contains(kind, _has_no_pandas_dtype):
            try:
                if kind.num_fields and not _is_list_of_numbers(array):
                    return pd.Series(values.to_list(array), dtype=object)
                series = array.to_pandas()
                # The least timestamp or duration is pandas' mark for a missing one.
                if series.dtype.kind not in "mM" or series.isna().sum() == array.null_count:
                    return series
            except (*CONVERSION_ERRORS, NotImplementedError):
                pass  # A value is beyond Python's or pandas' own types, so it stays in Arrow's.
        return pd.Series(pd.arrays.ArrowExtensionArray(array))

    def to_array(
        self, series: pd.Series, target: pa.DataType | None, sources: Sequence[pa.Array] = ()
    ) -> pa.Array:
        """`sources` are the input columns that it may have come from. Raises MismatchError."""
        if isinstance(series.dtype, pd.PeriodDtype):
            # Arrow has no periods, and pyarrow would give their serial numbers.
            series = series.astype(str).where(series.notna())
        if series.dtype == object:
            return _from_objects(series, target, [source.type for source in sources])
        try:
            array = pa.array(series, from_pandas=True)
        except CONVERSION_ERRORS as error:
            raise MismatchError(f"is {series.dtype}: {error}") from None
        if isinstance(array, pa.ChunkedArray):
            array = array.combine_chunks()
        if array.null_count and pa.types.is_floating(array.type):
            array = next((source for source in sources if _is_unchanged(series, source)), array)
        if target is None and not isinstance(series.dtype, pd.ArrowDtype):
            target = _stable_type(array.type, [source.type for source in sources])
        return array if target is None else conform(array, target, cast_exactly)

    def frame_column(
        self, series: pd.Series, target: pa.DataType | None, sources: Sequence[pa.Array]
    ) -> pa.Array:
        """Like `to_array`, where the sources are the input's columns of the same name."""
        return self.to_array(series, target, sources)


def columns_of(frame: pd.DataFrame, expected: list[str] | None) -> list[tuple[str, pd.Series]]:
    """As in PySpark, labels pick the expected columns, and numbered columns go by position."""
    columns = [(name, keys) for name, keys in _keys(frame) if not expected or name in expected]
    columns += [(str(label), series) for label, series in frame.items()]
    if expected is not None and len(expected) == len(columns):
        # Where numbers are the expected names, as after a pivot, they are labels like any other.
        has_numbers = any(name.lstrip("-").isdigit() for name in expected)
        if not has_numbers and all(type(label) is int for label in frame.columns):
            return [(name, series) for name, (_, series) in zip(expected, columns, strict=True)]
        by_name = dict(columns)
        if len(by_name) == len(columns) and by_name.keys() == set(expected):
            return [(name, by_name[name]) for name in expected]
    return columns


def _keys(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """The levels of the index that hold data, such as a groupby's keys, and not row numbers."""
    for level, name in enumerate(frame.index.names):
        keys = frame.index.get_level_values(level)
        if name is None and pd.api.types.is_integer_dtype(keys):
            continue
        if name is None:
            name = "index" if frame.index.nlevels == 1 else f"level_{level}"
        same_name = [series for label, series in frame.items() if label == name]
        if not any(keys.equals(pd.Index(column)) for column in same_name):
            yield f"{name}_index" if same_name else str(name), pd.Series(keys)


def _has_no_pandas_dtype(kind: pa.DataType) -> bool:
    return bool(
        isinstance(kind, pa.BaseExtensionType)
        or pa.types.is_union(kind)
        or pa.types.is_run_end_encoded(kind)
        or pa.types.is_interval(kind)
        or kind == pa.time64("ns")
        or (pa.types.is_dictionary(kind) and kind.value_type.num_fields)
    )


def _is_list_of_numbers(array: pa.Array) -> bool:
    if not types.is_list(array.type) or array.values.null_count:
        return False
    return bool(pa.types.is_integer(array.values.type) or pa.types.is_floating(array.values.type))


def _from_objects(
    series: pd.Series, target: pa.DataType | None, likely: list[pa.DataType]
) -> pa.Array:
    items = series.to_numpy(copy=True)
    items[pd.isna(items)] = None
    listed = items.tolist()
    dtypes = {item.dtype if isinstance(item, np.ndarray) else type(item) for item in listed}
    dtypes.discard(type(None))
    if len(dtypes) == 1 and getattr(dtypes.pop(), "kind", None) in ("i", "u", "f"):
        # Vectors of one numeric type need no check of each element.
        try:
            array = pa.array(listed)
        except CONVERSION_ERRORS as error:
            raise MismatchError(f"has arrays that do not fit: {error}") from None
        alike = (k for k in likely if types.is_list(k) and k.value_type == array.type.value_type)
        target = target or next((k for k in alike if not pa.types.is_fixed_size_list(k)), None)
        return array if target is None else conform(array, target, cast_exactly)
    return values.to_array(listed, target, likely)


def _is_unchanged(series: pd.Series, source: pa.Array) -> bool:
    """pandas cannot tell NaN from null, but a column that is only passed through can keep both."""
    return bool(
        isinstance(series.dtype, np.dtype)
        and pa.types.is_floating(source.type)
        and series.dtype == source.type.to_pandas_dtype()
        and np.array_equal(series, source.to_numpy(zero_copy_only=False), equal_nan=True)
    )


def _stable_type(kind: pa.DataType, likely: list[pa.DataType]) -> pa.DataType:
    """A type that depends neither on the version of pandas nor on the size of this batch."""
    if types.is_text(kind):
        return next(filter(types.is_text, likely), pa.string())
    if pa.types.is_dictionary(kind):
        inner = _stable_type(kind.value_type, [k.value_type for k in likely if k.id == kind.id])
        return pa.dictionary(pa.int32(), inner, kind.ordered)
    return kind
