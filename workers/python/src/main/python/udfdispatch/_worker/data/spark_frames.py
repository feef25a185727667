"""Columns in the dtypes that PySpark gives a function. Importing this imports pandas."""

import contextlib
from collections.abc import Sequence
from math import nan

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from udfdispatch._worker.data import frames, types
from udfdispatch._worker.data.conform import cast_exactly, conform
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError


class SparkDtypes(frames.Dtypes):
    """Nulls are NaN or None, and times are nanoseconds on the session's clock, without a zone."""

    def __init__(self, timezone: str) -> None:
        self._timezone = timezone

    def convert(self, array: pa.Array) -> pd.Series:
        if pa.types.is_dictionary(array.type):
            array = conform(array, array.type.value_type)
        kind = array.type
        if pa.types.is_integer(kind) and array.null_count and not _fits_floats(array):
            # PySpark would round them. Python's own integers stay exact beside NaN.
            return pd.Series([nan if n is None else n for n in array.to_pylist()], dtype=object)
        if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or _is_list_of_scalars(kind):
            return array.to_pandas()
        if _is_instant(kind):
            array = pc.local_timestamp(array.cast(pa.timestamp(kind.unit, self._timezone)))
        if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
            nanoseconds = pa.timestamp("ns") if pa.types.is_timestamp(kind) else pa.duration("ns")
            # PySpark fails on a time that nanoseconds cannot hold.
            with contextlib.suppress(pa.ArrowInvalid):
                array = array.cast(nanoseconds)
        return super().convert(array)

    def frame_column(
        self, series: pd.Series, target: pa.DataType | None, sources: Sequence[pa.Array]
    ) -> pa.Array:
        """A column that the function left unchanged gets its original Arrow type back."""
        if sources and target in (None, sources[0].type):
            source, kind = sources[0], sources[0].type
            is_time = pa.types.is_timestamp(kind) or pa.types.is_duration(kind)
            if is_time and series.reset_index(drop=True).equals(self.convert(source)):
                return source
            became_floats = pa.types.is_integer(kind) and source.null_count
            if became_floats and series.dtype == float and series.isin(self.convert(source)).all():
                target = kind
        return self.to_array(series, target, sources)

    def to_array(
        self, series: pd.Series, target: pa.DataType | None, sources: Sequence[pa.Array] = ()
    ) -> pa.Array:
        if series.dtype.kind == "M" and not isinstance(series.dtype, pd.DatetimeTZDtype):
            kinds = [source.type for source in sources] if target is None else [target]
            kind = next(filter(pa.types.is_timestamp, kinds), None)
            if kind is not None:
                return self._to_times(super().to_array(series, None), kind, target)
        return super().to_array(series, target, sources)

    def _to_times(self, clock: pa.Array, like: pa.DataType, target: pa.DataType | None) -> pa.Array:
        if like.tz:
            try:
                # As PySpark does, take standard time in the hour that a clock change repeats.
                clock = pc.assume_timezone(clock, self._timezone, ambiguous="latest")
            except CONVERSION_ERRORS as error:
                raise MismatchError(f"has a time that cannot be: {error}") from None
        unit = "ns" if like.unit == "ns" else "us"
        return conform(clock, target or pa.timestamp(unit, like.tz), cast_exactly)


def _fits_floats(integers: pa.Array) -> bool:
    ends = pc.min_max(integers).as_py().values()
    return all(abs(end or 0) < 2**53 for end in ends)


def _is_instant(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) and kind.tz)


def _is_list_of_scalars(kind: pa.DataType) -> bool:
    """PySpark gives NumPy arrays for these, on which + and == work by element."""
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind)):
        return False
    inner = kind.value_type
    return bool(
        _is_list_of_scalars(inner)
        or types.family(inner) == "number"
        or types.is_text(inner)
        or pa.types.is_boolean(inner)
    )
