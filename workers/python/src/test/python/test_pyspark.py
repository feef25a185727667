"""Files written for PySpark, with its own decorators and imports, run where it is absent."""

from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from engine import NUMBERS, SessionError
from udfdispatch._worker.load.spark_types import to_arrow

IMPORTS = """
from typing import Iterator
import pandas as pd, pyarrow.compute as pc
import pyspark.sql.functions as F
from pyspark.sql import DataFrame, Row, SparkSession, types as T
from pyspark.sql.functions import PandasUDFType, arrow_udf, col, pandas_udf, udf
from pyspark.sql.types import *
def main(spark: SparkSession) -> DataFrame | None: return spark.range(3).select(f(col("id")))
if __name__ == "__main__": main(SparkSession.builder.getOrCreate())
"""


def run(worker, source, batch=NUMBERS):
    return worker.run(IMPORTS + source, batch, udf={"name": "f"})


@pytest.mark.parametrize(
    "source",
    [
        "@udf('int')\ndef f(x): return x * 2",
        "@F.udf(returnType=T.IntegerType(), useArrow=True)\ndef f(x): return x * 2",
        "f = udf(lambda x: x * 2, IntegerType()).asNondeterministic()",
        "def g(x): return x * 2\nf = udf(g, 'int')\nother = udf(g, 'string')",
        "@pandas_udf('integer')\ndef f(s: pd.Series) -> pd.Series: return s.mul(2)",
        "@pandas_udf(IntegerType(), PandasUDFType.SCALAR)\ndef f(s): return s.mul(2)",
        "f = pandas_udf(lambda s: s.mul(2), returnType=IntegerType())",
        "@pandas_udf('int')\ndef f(i: Iterator[pd.Series]): return (s.mul(2) for s in i)",
        "@pandas_udf('int', PandasUDFType.SCALAR_ITER)\ndef f(i): return (s.mul(2) for s in i)",
        "@arrow_udf('int')\ndef f(a): return pc.multiply(a, 2).cast('int32')",
    ],
)
def test_the_decorators_give_the_style_and_the_type(worker, source):
    assert run(worker, source).table == pa.table({"f": pa.array([2, 4, 6], pa.int32())})


def test_with_no_type_or_a_timestamp_the_values_tell(worker):
    assert run(worker, "@udf\ndef f(x): return f'#{x}'").values == ["#1", "#2", "#3"]
    for zone in (None, "Asia/Tokyo"):
        times = pa.record_batch({"f": pa.array([datetime(2024, 1, 1)], pa.timestamp("us", zone))})
        assert run(worker, "f = pandas_udf(lambda s: s, 'timestamp')", times).batches == [times]


@pytest.mark.parametrize("value", ["(x, [Decimal(1)])", "Row(b=[Decimal(1)], a=x)"])
def test_a_struct_type_takes_tuples_and_rows(worker, value):
    source = (
        "from decimal import Decimal\n"
        "kind = StructType([StructField('a', LongType())]).add('b', ArrayType(DecimalType(3, 1)))\n"
        f"f = udf(lambda x: {value}, kind)"
    )
    assert run(worker, source).values[0] == {"a": 1, "b": [Decimal("1.0")]}


def test_a_struct_column_comes_as_a_frame_where_a_hint_says_so(worker):
    source = """
@pandas_udf("col1 string, col2 long")
def f(s1: pd.Series, s2: pd.Series, s3: pd.DataFrame) -> pd.DataFrame:
    s3["col2"] = s1 + s2.str.len()
    return s3
"""
    batch = pa.record_batch({"_0": [1, 2], "_1": ["abc", ""], "_2": [{"col1": "x"}, None]})
    expected = [{"col1": "x", "col2": 4}, {"col1": None, "col2": 2}]
    assert run(worker, source, batch).values == expected


@pytest.mark.parametrize(
    "source",
    [
        "@pandas_udf('boolean')\ndef f(n: pd.Series) -> pd.Series: return n != 1",
        "def f(frames: Iterator[pd.DataFrame]): return ((d != 1) for d in frames)",
    ],
)
def test_a_null_integer_is_nan_as_in_pyspark(worker, source):
    assert run(worker, source, pa.record_batch({"n": [1, None, 2]})).values == [False, True, True]


def test_pysparks_name_for_a_style_asks_for_its_dtypes_too(worker):
    source, batch = "def f(n): return n != 1", pa.record_batch({"n": [1, None]})
    for style, last in (("SQL_SCALAR_PANDAS_UDF", True), ("series", None)):
        assert worker.run(source, batch, udf={"eval_type": style}).values == [False, last]


@pytest.mark.parametrize(
    ("column", "look", "expected"),
    [
        (pa.array([True, None]), "s.dtype", "object"),
        (pa.array([0], pa.timestamp("us", "UTC")), "s[0]", "1970-01-01 09:00:00"),
        (pa.array([1], pa.timestamp("us")), "s.astype('int64')[0]", "1000"),
        (pa.array(["b"]).dictionary_encode(), "(s > 'a')[0]", "True"),
        (pa.array([["a"]]), "s[0] + s[0]", "['aa']"),
        (pa.array([{"x": 1}]), "type(s).__name__", "DataFrame"),
    ],
)
def test_columns_have_pysparks_dtypes(worker, column, look, expected):
    source = f"{IMPORTS}f = pandas_udf(lambda s: pd.Series([str({look})] * len(s)), 'string')"
    batch = pa.record_batch({"s": column})
    outcome = worker.run(source, batch, udf={"name": "f"}, timezone="Asia/Tokyo")
    assert outcome.values[0] == expected


def test_columns_that_only_pass_through_pysparks_dtypes_stay_as_they_were(worker):
    # Both are 02:30 in Paris, an hour apart.
    instants = pa.array([1729989000, 1729992600], pa.timestamp("s", "UTC"))
    batch = pa.record_batch({"id": [2**62 + 1, None], "at": instants})
    source = IMPORTS + "def f(frames: Iterator[pd.DataFrame]): yield from frames"
    assert worker.run(source, batch, udf={"name": "f"}, timezone="Europe/Paris").batches == [batch]


def test_integers_that_floats_would_round_stay_exact(worker):
    batch = pa.record_batch({"a": [2**60 + 1, None], "b": [2**60 + 2, None]})
    source = "f = pandas_udf(lambda a, b: b + 1, 'long')"
    assert run(worker, source, batch).values == [2**60 + 3, None]


def test_a_filter_keeps_integers_with_nulls_and_a_division_gives_floats(worker):
    batch = pa.record_batch({"n": [4, None, 5]})
    outcome = run(worker, "def f(d: pd.DataFrame): return d[d.n != 5]", batch)
    assert outcome.table == pa.table({"n": [4, None]})
    assert run(worker, "f = pandas_udf(lambda n: n / 1)", batch).schema.types == [pa.float64()]


def test_a_computed_time_is_read_on_the_sessions_clock(worker):
    source = IMPORTS + "f = pandas_udf(lambda s: s.dt.normalize(), 'timestamp')"
    batch = pa.record_batch({"f": pa.array([0], pa.timestamp("us", "UTC"))})
    outcome = worker.run(source, batch, udf={"name": "f"}, timezone="Asia/Tokyo")
    assert outcome.table["f"].cast("int64").to_pylist() == [-9 * 3600 * 10**6]


def test_a_row_function_gets_a_struct_as_a_row(worker):
    batch = pa.record_batch({"p": [{"x": 1, "y": 2}]})
    source = "f = udf(lambda p: [*p, p.x, p['y'], p[0]], 'array<long>')"
    assert run(worker, source, batch).values == [[1, 2, 1, 2, 1]]
    assert run(worker, "f = udf(lambda p: p)", batch).values == [{"x": 1, "y": 2}]


def test_a_module_beside_the_file_gets_the_decorators_too(worker, tmp_path):
    (tmp_path / "shared.py").write_text(IMPORTS + "f = udf(lambda x: -x, 'long')")
    conf = {"udfdispatch.python.file": str(tmp_path / "f.py")}
    outcome = worker.run("from shared import f", NUMBERS, conf=conf, udf={"name": "f"})
    assert outcome.values == [-1, -2, -3]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("spark = SparkSession.builder.getOrCreate()", "SparkSession needs Spark.*__main__"),
        ("def f(d: DataFrame): return d", r"cannot supply a pyspark\.sql\.DataFrame"),
        ("f = udf(abs, 'array<variant>')", 'does not know the Spark type "variant"'),
        ("f = udf(abs, LongType)", r"is not a type, as LongType\(\)"),
        ("f = pandas_udf(sum, 'long', PandasUDFType.GROUPED_AGG)", 'no style "GROUPED_AGG"'),
    ],
)
def test_what_needs_spark_itself_says_so(worker, source, words):
    with pytest.raises(SessionError, match="^FunctionLoadError: .*" + words):
        run(worker, source)


def test_types_are_read_from_sql():
    text = "`a, b` MAP<string, array<decimal(9, 2)>>, date date not null, s: struct<d:decimal>"
    assert to_arrow(text) == pa.struct(
        [
            ("a, b", pa.map_(pa.string(), pa.list_(pa.decimal128(9, 2)))),
            pa.field("date", pa.date32(), nullable=False),
            ("s", pa.struct({"d": pa.decimal128(10, 0)})),
        ]
    )
