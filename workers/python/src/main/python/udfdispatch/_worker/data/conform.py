"""Gives an array the exact type that is expected of it, or says why it cannot have it."""

from collections.abc import Callable

import pyarrow as pa

from udfdispatch._worker.data import types
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError

Cast = Callable[[pa.Array, pa.DataType], pa.Array]

# By a float's width in bits: from this value on, it cannot hold every integer.
_EXACT_INTEGERS = {16: 2**11, 32: 2**24, 64: 2**53}


def conform(array: pa.Array, target: pa.DataType, cast: Cast | None = None) -> pa.Array:
    """Changes only what leaves the values' type alone: encodings, nullability, names of elements.

    With a `cast`, such as `cast_exactly`, it also converts within a family of types.
    Raises MismatchError.
    """
    kind = array.type
    if kind == target:
        return array
    if pa.types.is_null(kind) or (cast and array.null_count == len(array)):
        return pa.nulls(len(array), target)
    if isinstance(target, pa.BaseExtensionType):
        storage = conform(array, target.storage_type, cast)
        return pa.ExtensionArray.from_storage(target, storage)
    if isinstance(kind, pa.BaseExtensionType):
        return conform(array.storage, target, cast)
    try:
        if pa.types.is_dictionary(target):
            return _encoded(array, target, cast)
        if pa.types.is_dictionary(kind):
            return conform(_decoded(array), target, cast)
        if kind.id == target.id and kind.num_fields == target.num_fields > 0:
            return _nested(array, target, cast)
        if cast and types.family(kind) == types.family(target):
            return cast(array, target)
    except CONVERSION_ERRORS as error:
        raise MismatchError(f"is {kind}: {error}") from None
    raise MismatchError(f"is {kind}")


def forbidden_nulls(field: pa.Field, array: pa.Array, path: str) -> str | None:
    """Describes nulls in a field that may have none. Those under a null parent mean nothing."""
    kind = field.type
    if not field.nullable and array.null_count and not pa.types.is_null(kind):
        return f'field "{path}" should have no nulls, but has {array.null_count}'
    if not types.contains(kind, lambda part: not all(f.nullable for f in types.fields(part))):
        return None
    if pa.types.is_struct(kind):
        children = (array.drop_null() if array.null_count else array).flatten()
    elif pa.types.is_map(kind):
        entries = pa.list_(kind.field(0))
        children = [_with_children(array, entries, [array.values]).flatten()]
    elif types.is_list(kind):
        children = [array.flatten()]
    else:
        return None
    for inner, child in zip(types.fields(kind), children, strict=True):
        if problem := forbidden_nulls(inner, child, f"{path}.{inner.name}"):
            return problem
    return None


def _decoded(array: pa.Array) -> pa.Array:
    # pyarrow cannot pick values out of a view.
    without_view = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    values = array.dictionary
    if values.type in without_view:
        return values.cast(without_view[values.type]).take(array.indices).cast(values.type)
    return values.take(array.indices)


def _encoded(array: pa.Array, target: pa.DataType, cast: Cast | None) -> pa.Array:
    if not pa.types.is_dictionary(array.type):
        array = conform(array, target.value_type, cast).dictionary_encode()
    return pa.DictionaryArray.from_arrays(
        array.indices.cast(target.index_type),
        conform(array.dictionary, target.value_type, cast),
        ordered=target.ordered,
    )


def _nested(array: pa.Array, target: pa.DataType, cast: Cast | None) -> pa.Array:
    kind, wanted = array.type, types.fields(target)

    def children(*arrays: pa.Array) -> list[pa.Array]:
        try:
            pairs = zip(arrays, wanted, strict=True)
            return [conform(child, field.type, cast) for child, field in pairs]
        except MismatchError as inner:
            raise MismatchError(f"is {kind}, where a part {inner}") from None

    if pa.types.is_struct(kind):
        if [field.name for field in kind] != [field.name for field in wanted]:
            raise MismatchError(f"is {kind}")
        parts = children(*map(array.field, range(len(wanted))))
        mask = array.is_null() if array.null_count else None
        return pa.StructArray.from_arrays(parts, fields=wanted, mask=mask)
    if pa.types.is_map(kind):
        entries, wanted = wanted[0].type, types.fields(wanted[0].type)
        parts = children(array.values.field(0), array.values.field(1))
        return _with_children(array, target, [pa.StructArray.from_arrays(parts, fields=entries)])
    if types.is_list(kind) and getattr(kind, "list_size", 0) == getattr(target, "list_size", 0):
        return _with_children(array, target, children(array.values))
    if pa.types.is_run_end_encoded(kind):
        return _with_children(array, target, children(array.run_ends, array.values))
    if pa.types.is_union(kind) and kind.type_codes == target.type_codes:
        whole = pa.concat_arrays([array]) if array.offset else array
        return _with_children(whole, target, children(*map(whole.field, range(len(wanted)))))
    raise MismatchError(f"is {kind}")


def _with_children(array: pa.Array, kind: pa.DataType, children: list[pa.Array]) -> pa.Array:
    own = array.buffers()[: kind.num_buffers]
    return pa.Array.from_buffers(kind, len(array), own, offset=array.offset, children=children)


def cast_exactly(array: pa.Array, target: pa.DataType) -> pa.Array:
    """Raises MismatchError, or one of CONVERSION_ERRORS, if a value would change."""
    import pyarrow.compute as pc

    kind = array.type
    if pa.types.is_integer(kind) and pa.types.is_decimal(target):
        # A direct cast would check the range of the type, and not the values.
        array = array.cast(pa.decimal128(38, 0))
    elif pa.types.is_floating(kind) and pa.types.is_decimal(target):
        # A direct cast would round 1.239, and add digits to 0.1.
        array = array.cast(pa.string())
    result = array.cast(target)
    # Even a safe cast lets these three through.
    if pa.types.is_floating(kind) and pa.types.is_floating(target):
        finite = (pc.is_finite(side.cast(pa.float64())) for side in (array, result))
        if not pc.all(pc.equal(*finite), min_count=0).as_py():
            raise MismatchError(f"is {kind}, with a value that is too large")
    elif pa.types.is_floating(kind) and pa.types.is_integer(target):
        largest = pc.max(pc.abs(array.cast(pa.float64()))).as_py() or 0
        if largest >= _EXACT_INTEGERS[kind.bit_width]:
            raise MismatchError(f"is {kind}, which has rounded integers as large as {largest:.0f}")
    elif pa.types.is_date(target) and result.cast(kind) != array:
        raise MismatchError(f"is {kind}, with a time of day")
    return result
