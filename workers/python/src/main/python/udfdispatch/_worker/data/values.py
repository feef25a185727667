"""Python values to an Arrow array, and back.

pyarrow alone would cut 1.5 down to 1, drop a dictionary's unknown keys, or take a number for a
date. So any value that may have changed is read back, and compared with what went in.
"""

import contextlib
import copy
import math
import numbers
import reprlib
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timezone
from decimal import Decimal
from typing import Any

import pyarrow as pa

from udfdispatch._worker.data import types
from udfdispatch._worker.data.conform import conform
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError

_MakeRow = Callable[[dict[str, Any]], Any] | None

_UNCHANGEABLE = {type(None), bool, int, float, str, bytes, Decimal, datetime}

_LOSSLESS_CLASSES = {
    pa.int64(): int,
    pa.int32(): int,
    pa.float64(): float,
    pa.string(): str,
    pa.large_string(): str,
    pa.binary(): bytes,
    pa.bool_(): bool,
}


def to_list(array: pa.Array, make_row: _MakeRow = None) -> list[Any]:
    """Maps are dicts, as in PySpark. With pyarrow's lists of pairs, `key in map` is never true.

    A struct is a dict too, or what `make_row` makes of that dict.
    """
    listed: list[Any] = array.to_pylist()
    if make_row is None and not types.contains(array.type, pa.types.is_map):
        return listed
    return [_rebuilt(value, array.type, make_row) for value in listed]


def _rebuilt(value: Any, kind: pa.DataType, make_row: _MakeRow) -> Any:
    if value is None:
        return None
    if types.is_list(kind):
        return [_rebuilt(item, kind.value_type, make_row) for item in value]
    if pa.types.is_struct(kind):
        fields = {field.name: _rebuilt(value[field.name], field.type, make_row) for field in kind}
        return make_row(fields) if make_row else fields
    if pa.types.is_map(kind):
        # A dict cannot have keys that are nested or repeated, so such a map keeps pyarrow's form.
        if kind.key_type.num_fields or len(dict(value)) < len(value):
            return [(key, _rebuilt(item, kind.item_type, None)) for key, item in value]
        return {key: _rebuilt(item, kind.item_type, make_row) for key, item in value}
    return value


def snapshot(value: Any) -> Any:
    """A copy of the containers in a value, at any depth."""
    kind = type(value)
    if kind in _UNCHANGEABLE:
        return value
    if isinstance(value, dict):
        return {key: snapshot(item) for key, item in value.items()}
    if kind is list or kind is tuple:
        return kind(map(snapshot, value))
    dimensions = getattr(value, "ndim", 0)
    return copy.copy(value) if dimensions or isinstance(value, set | bytearray) else value


def to_array(
    values: list[Any], target: pa.DataType | None, likely: Sequence[pa.DataType] = ()
) -> pa.Array:
    """Raises MismatchError.

    Values do not tell their precision, zone or width. So with no target, the first of the
    `likely` types that holds them is taken: those of the input that they came from.
    """
    if target is not None and not pa.types.is_null(target):
        return _typed(values, target)
    classes = set(map(type, values)) - {type(None)}
    # A computed number may need a wider type than its operand has.
    if classes not in ({int}, {float}):
        for kind in likely:
            with contextlib.suppress(MismatchError):
                if not classes or _is_alike(values, kind):
                    return _typed(values, kind)
    return _typed(values, _inferred(values))


def _inferred(values: list[Any]) -> pa.DataType:
    try:
        kind = pa.infer_type(values) if values else pa.null()
    except CONVERSION_ERRORS as error:
        raise MismatchError(f"has values of no one Arrow type: {error}") from None
    if kind == pa.int64() and any(value is not None and value >= 1 << 63 for value in values):
        return pa.uint64() if all(v is None or 0 <= v < 1 << 64 for v in values) else kind
    return types.rewrite(kind, _widen_decimal)


def _widen_decimal(kind: pa.DataType) -> pa.DataType:
    """Later batches must fit the type too."""
    if not pa.types.is_decimal(kind):
        return kind
    for wide in (pa.decimal128(38, 18), pa.decimal256(76, 38)):
        whole_digits = wide.precision - wide.scale
        if kind.scale <= wide.scale and kind.precision - kind.scale <= whole_digits:
            return wide
    return kind


def _is_alike(values: list[Any], kind: pa.DataType) -> bool:
    """Whether values of this type would have come to Python as these did."""
    sample = next(value for value in values if value is not None)
    (kept,) = to_list(_typed([sample], kind))
    return type(kept) is type(native(sample)) and not _has_more_keys(kept, sample)


def _has_more_keys(kept: Any, given: Any) -> bool:
    """A field that the function has dropped must not come back as nulls."""
    if isinstance(kept, dict) and isinstance(given, Mapping):
        return any(key not in given or _has_more_keys(kept[key], given[key]) for key in kept)
    return isinstance(kept, list) and any(map(_has_more_keys, kept, given))


def _typed(values: list[Any], target: pa.DataType) -> pa.Array:
    storage = types.rewrite(target, _buildable)
    try:
        array = pa.array(values, storage)
    except CONVERSION_ERRORS:
        values = [_in_accepted_form(value, storage) for value in values]
        array = _built(values, storage)
    if isinstance(array, pa.ChunkedArray):
        raise MismatchError("has more than 2 GiB in one batch")
    if not set(map(type, values)) <= {_LOSSLESS_CLASSES.get(storage), type(None)}:
        for given, kept in zip(values, array.to_pylist(), strict=True):
            if not _same(given, kept):
                raise MismatchError(f"has the value {reprlib.repr(given)}")
    return conform(array, target)


def _buildable(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _buildable(kind.storage_type)
    return _buildable(kind.value_type) if pa.types.is_dictionary(kind) else kind


def _built(values: list[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except CONVERSION_ERRORS as error:
        for value in values:
            try:
                pa.array([value], kind)
            except CONVERSION_ERRORS:
                raise MismatchError(f"has the value {reprlib.repr(value)}: {error}") from None
        raise MismatchError(f"has values that do not fit: {error}") from None


def _in_accepted_form(value: Any, kind: pa.DataType) -> Any:
    """Converts a value that fits the type, but whose class pyarrow does not accept for it."""
    value = native(value)
    if pa.types.is_integer(kind) and isinstance(value, float) and value.is_integer():
        return int(value)
    if pa.types.is_decimal(kind) and isinstance(value, float):
        return Decimal(repr(value))
    if pa.types.is_floating(kind) and isinstance(value, Decimal):
        return float(value)
    return value


def native(value: Any) -> Any:
    if isinstance(value, pa.Scalar):
        return value.as_py()
    if type(value).__module__ == "numpy":
        if value.dtype.kind not in "mM":
            return value.tolist()
        # numpy's own conversion turns nanoseconds into bare integers.
        times = pa.array(value.reshape(-1)).to_pylist()
        return times if value.ndim else times[0]
    return value


def _same(given: Any, kept: Any) -> bool:
    given = native(given)
    if kept is None or given is None:
        return given is kept
    if isinstance(kept, float):
        # A narrower float rounds, as it must. It may not overflow.
        is_number = isinstance(given, numbers.Real | Decimal) and not isinstance(given, bool)
        return is_number and math.isinf(given) == math.isinf(kept)
    if isinstance(kept, dict):
        if isinstance(given, Mapping):
            return given.keys() <= kept.keys() and all(_same(given.get(k), kept[k]) for k in kept)
        kept = list(kept.values())
    if isinstance(kept, list | tuple):
        if isinstance(given, str | bytes):
            return False
        items = list(given.items() if isinstance(given, Mapping) else given)
        return len(items) == len(kept) and all(map(_same, items, kept))
    if isinstance(kept, datetime) and isinstance(given, datetime) and kept.tzinfo and given.tzinfo:
        # Python's own comparison is wrong in the hour that a clock change repeats.
        return given.astimezone(timezone.utc) == kept.astimezone(timezone.utc)
    if isinstance(kept, bytes) and type(given).__name__ == "UUID":
        return bool(given.bytes == kept)
    return bool(given == kept)
