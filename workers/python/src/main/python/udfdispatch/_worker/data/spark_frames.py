"""Columns in the dtypes that PySpark gives a function. Importing this imports pandas."""

import contextlib
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from udfdispatch._worker.data import frames, types
from udfdispatch._worker.data.conform import conform
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError


class SparkDtypes(frames.Dtypes):
    """Nulls are NaN or None, and times are nanoseconds on the session's clock, without a zone."""

    def __init__(self, timezone: str) -> None:
        self._timezone = timezone

    def convert(self, array: pa.Array) -> pd.Series:
        if pa.types.is_dictionary(array.type):
            array = conform(array, array.type.value_type)
        kind = array.type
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

    def to_array(
        self, series: pd.Series, target: pa.DataType | None, sources: Sequence[pa.Array] = ()
    ) -> pa.Array:
        """A column that was only passed on gets back what the conversion took from it."""
        for source in sources:
            may_be_same = target in (None, source.type) and _is_lossy(source)
            if may_be_same and series.reset_index(drop=True).equals(self.convert(source)):
                return source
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
        return conform(clock, target or pa.timestamp(unit, like.tz), convert=True)


def _is_lossy(source: pa.Array) -> bool:
    kind = source.type
    becomes_float = pa.types.is_integer(kind) and source.null_count > 0
    return bool(becomes_float or pa.types.is_timestamp(kind) or pa.types.is_duration(kind))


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
