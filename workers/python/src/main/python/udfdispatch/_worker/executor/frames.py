"""DataFrames as `mapInPandas` gives and takes them, through PySpark's own converters of values."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql.pandas import types as spark_types

from udfdispatch._worker.data.conform import cast_exactly, conform
from udfdispatch._worker.data.types import CONVERSION_ERRORS, MismatchError, batch_without_columns
from udfdispatch._worker.executor.batches import mismatch
from udfdispatch._worker.failures import FunctionOutputError

_SAFELY = "spark.sql.execution.pandas.convertToArrowArraySafely"
_BY_NAME = "spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName"


class ToFrames:
    def __init__(self, schema: pa.Schema, timezone: str) -> None:
        self._names = schema.names
        self._converters = [
            spark_types._create_converter_to_pandas(
                _spark_type(field), timezone=timezone, struct_in_pandas="dict"
            )
            for field in schema
        ]

    def convert(self, batch: pa.RecordBatch) -> pd.DataFrame:
        columns = {
            index: converter(array.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True))
            for index, (converter, array) in enumerate(
                zip(self._converters, batch.columns, strict=True)
            )
        }
        # The copy is the function's to change. Arrow's memory is read-only.
        frame = pd.DataFrame(columns, index=pd.RangeIndex(batch.num_rows), copy=True)
        frame.columns = self._names
        return frame


class FromFrames:
    """Raises FunctionOutputError."""

    def __init__(self, schema: pa.Schema, timezone: str, conf: Mapping[str, str]) -> None:
        self._schema = schema
        self._is_safe = conf[_SAFELY].lower() == "true"
        self._is_by_name = conf[_BY_NAME].lower() == "true"
        self._converters = [
            spark_types._create_converter_from_pandas(
                _spark_type(field), timezone=timezone, error_on_duplicated_field_names=False
            )
            for field in schema
        ]

    def convert(self, result: Any) -> Iterator[pa.RecordBatch]:
        if not isinstance(result, pd.DataFrame):
            raise FunctionOutputError(
                f"It yields {type(result).__name__}, where pandas.DataFrame is due"
            )
        if len(result) == 0:
            return
        parts = zip(self._schema, self._converters, self._positions(result), strict=True)
        arrays = [self._array(field, convert, result.iloc[:, at]) for field, convert, at in parts]
        if arrays:
            yield pa.RecordBatch.from_arrays(arrays, schema=self._schema)
        else:
            yield batch_without_columns(len(result))

    def _positions(self, frame: pd.DataFrame) -> list[int]:
        """Columns that are not declared are left out."""
        declared, labels = self._schema.names, list(frame.columns)
        by_name = self._is_by_name and any(isinstance(label, str) for label in labels)
        if by_name and labels[: len(declared)] != declared:
            if all(name in labels for name in declared):
                return [labels.index(name) for name in declared]
        elif len(labels) >= len(declared):
            return list(range(len(declared)))
        raise FunctionOutputError(f"It has the columns {labels}, but {declared} are declared")

    def _array(self, field: pa.Field, convert: Any, series: pd.Series) -> pa.Array:
        try:
            if isinstance(series.dtype, pd.CategoricalDtype):
                series = series.astype(series.cat.categories.dtype)
            values = convert(series)
            try:
                array = pa.array(values, field.type, from_pandas=True, safe=self._is_safe)
            except pa.ArrowInvalid:
                array = self._cast(pa.array(values, from_pandas=True), field.type)
        except (*CONVERSION_ERRORS, MismatchError) as error:
            raise mismatch(field, f"is {series.dtype}: {error}") from None
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

    def _cast(self, array: pa.Array, target: pa.DataType) -> pa.Array:
        if pa.types.is_integer(array.type) and pa.types.is_decimal(target):
            return conform(array, target, cast_exactly)
        return array.cast(target, safe=self._is_safe)


def _spark_type(field: pa.Field) -> Any:
    return spark_types.from_arrow_type(field.type, prefer_timestamp_ntz=True)
