"""Questions about Arrow types."""

from collections.abc import Callable

import pyarrow as pa


class MismatchError(Exception):
    """Data cannot take a type without loss. The message says what the data is or has instead."""


# What pyarrow raises when a conversion is impossible or unsafe.
CONVERSION_ERRORS = (pa.ArrowException, ValueError, TypeError, ArithmeticError)

# Arrow's ids of the intervals of months, and of days and time. pyarrow names them only from 22 on.
_INTERVAL_IDS = (21, 22)


def is_list(kind: pa.DataType) -> bool:
    """Any type with one child that holds its elements, except a map."""
    return bool(
        pa.types.is_list(kind)
        or pa.types.is_large_list(kind)
        or pa.types.is_fixed_size_list(kind)
        or pa.types.is_list_view(kind)
        or pa.types.is_large_list_view(kind)
    )


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or (
        isinstance(kind, pa.FixedSizeBinaryType) and not pa.types.is_decimal(kind)
    )


def family(kind: pa.DataType) -> object:
    """Equal for types whose values mean the same sort of thing."""
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "number"
    if pa.types.is_timestamp(kind) and kind.tz:
        return "instant"
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return "calendar"
    for test in (is_text, is_bytes, is_list, pa.types.is_time):
        if test(kind):
            return test
    return kind.id


def fields(kind: pa.DataType) -> list[pa.Field]:
    return [kind.field(index) for index in range(kind.num_fields)]


def contains(kind: pa.DataType, test: Callable[[pa.DataType], object]) -> bool:
    """Whether the type, or any type inside it, passes the test."""
    if test(kind):
        return True
    if pa.types.is_dictionary(kind):
        return contains(kind.value_type, test)
    if isinstance(kind, pa.BaseExtensionType):
        return contains(kind.storage_type, test)
    return any(contains(field.type, test) for field in fields(kind))


def rewrite(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """Applies a change to the type, and then to every type inside the result."""
    kind = change(kind)
    inner = [field.with_type(rewrite(field.type, change)) for field in fields(kind)]
    if inner == fields(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct(inner)
    if pa.types.is_map(kind):
        return pa.map_(*fields(inner[0].type), keys_sorted=kind.keys_sorted)
    if pa.types.is_union(kind):
        return pa.union(inner, kind.mode, kind.type_codes)
    if pa.types.is_run_end_encoded(kind):
        return pa.run_end_encoded(inner[0].type, inner[1].type)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(inner[0], kind.list_size)
    makers = {
        pa.ListType: pa.list_,
        pa.LargeListType: pa.large_list,
        pa.ListViewType: pa.list_view,
        pa.LargeListViewType: pa.large_list_view,
    }
    return makers[type(kind)](inner[0])


def plain(kind: pa.DataType) -> pa.DataType:
    """The type without dictionary encodings."""
    return rewrite(kind, lambda part: part.value_type if pa.types.is_dictionary(part) else part)


def plain_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema([field.with_type(plain(field.type)) for field in schema], schema.metadata)


def empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    batch = pa.RecordBatch.from_struct_array(pa.nulls(0, pa.struct(schema)))
    return batch.replace_schema_metadata(schema.metadata)


def batch_without_columns(rows: int) -> pa.RecordBatch:
    return pa.record_batch([pa.nulls(rows)], ["rows"]).select([])


def has_no_array_class(kind: pa.DataType) -> bool:
    """pyarrow carries these two intervals in a batch, and fails on any look at their column."""
    return kind.id in _INTERVAL_IDS
