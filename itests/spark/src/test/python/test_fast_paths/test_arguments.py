"""What a function sees."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as sf

from behaviour import ALL_TYPES, same_on_both
from comparing import agrees, gives_rows, outcome, some, table
from udfdispatch.spark import release

PLAIN = ("flag", "tiny", "small", "whole", "big", "single", "twice", "text")
FLAT = (*PLAIN, "money", "raw", "day", "instant", "local", "span")


def look_at_series(series):
    values = series.to_numpy()
    return [series.name, series.dtype, series.index, values.flags.writeable, values.tolist()]


def look_at_and_spoil(frame):
    seen = repr(
        [
            frame.columns,
            frame.index,
            frame._mgr.nblocks,
            [look_at_series(frame[name]) for name in frame],
        ]
    )
    frame.iloc[:, -1] = frame.iloc[::-1, -1].to_numpy()
    frame.columns.name = frame.index.name = "spoiled"
    np.asarray(frame.columns)[0] = "spoiled"
    return seen


def look_at_table(rows):
    chunks = [chunk for column in rows.columns for chunk in column.chunks]
    return repr([rows.schema, rows.to_pydict(), [(len(each), each.offset) for each in chunks]])


@pytest.mark.parametrize("names", [PLAIN, FLAT, ALL_TYPES], ids=len)
@pytest.mark.parametrize("use_arrow", [False, True])
def test_a_row_function_sees_the_same_arguments_beside_the_same_columns(
    spark, dice, tmp_path, names, use_arrow
):
    df = table(spark, dice, some(dice, [n for n in names if n != "nothing"]), 9000)
    if dice.random() < 0.5 and "span" not in df.columns:
        df.write.parquet(str(tmp_path / "rows"))
        df = spark.read.parquet(str(tmp_path / "rows"))
    calls = []
    look = sf.udf(lambda *a, **k: calls.append(a) or repr((len(calls), a, k)), useArrow=use_arrow)
    arguments = some(dice, df.columns)
    output = [*some(dice, df.columns), look(*arguments), look(named=sf.col("n") + 1), look()]
    output = output[: len(output) - dice.randrange(3)]
    gives_rows(spark, lambda: df.select(*output))


@pytest.mark.parametrize("use_arrow", [False, True])
def test_text_that_is_not_utf8(spark, use_arrow):
    df = spark.range(1).selectExpr("string(x'61ff80eda080') as text")
    agrees(spark, lambda: df.select(sf.udf(ascii, useArrow=use_arrow)("text"), sf.hex("text")))
    halves = spark.range(0, 2, 1, 1).selectExpr("string(if(id = 0, x'61c3', x'a961')) as text")
    agrees(spark, lambda: halves.select(sf.udf(ascii, useArrow=use_arrow)("text")))


def test_a_row_function_sees_the_same_decimals_and_times(spark, dice):
    scale = dice.randrange(19)
    decimal = f"decimal(18, {scale})"
    df = spark.range(0, 400, 1, 1).selectExpr(
        f"cast(nullif(id - 9, 3) * 1e-{scale}BD * if(id % 2 = 0, 1, 1e9BD) as {decimal})",
        "timestamp_micros(nullif(id - 200, 0) * 7777777777777)",
        "cast(timestamp_micros((id - 200) * 7777777777777) as timestamp_ntz)",
        "date_from_unix_date(int(id - 200) * 999)",
        "make_dt_interval(0, 0, 0, (id - 200) / 8)",
    )
    named = df.toDF(*"abcde")
    gives_rows(spark, lambda: named.select(sf.udf(lambda *a: repr(a))(*"abcde")))
    late = spark.range(0, 900, 1, 1).selectExpr("date_from_unix_date(if(id = 800, 9000000, 0)) d")
    dates = late.select(sf.udf(str)("d").alias("d"))
    assert same_on_both(spark, lambda: "ValueError: year" in outcome(lambda: dates.select("d")))
    gives_rows(spark, lambda: dates.where("d != ''").limit(200).agg(sf.count("d")))


def test_a_row_function_sees_the_sign_of_nan(spark):
    nans = spark.range(2).selectExpr("id + double('nan') as a", "-(id + double('nan')) as b")
    signs = sf.udf(lambda *values: repr(np.signbit(values)))
    gives_rows(spark, lambda: nans.select(signs("a", "b")))


@pytest.mark.parametrize("names", [PLAIN, ALL_TYPES], ids=len)
def test_a_function_of_pandas_batches_sees_the_same(spark, dice, names):
    df = table(spark, dice, some(dice, names))

    def look(frames):
        for frame in frames:
            yield pd.DataFrame({"seen": [look_at_and_spoil(frame)]})

    def look_at_each(*columns):
        seen = [
            look_at_and_spoil(c) if isinstance(c, pd.DataFrame) else look_at_series(c)
            for c in columns
        ]
        return pd.Series([repr(seen)] + [None] * (len(columns[0]) - 1))

    gives_rows(spark, lambda: df.mapInPandas(look, "seen string"))
    gives_rows(spark, lambda: df.mapInPandas(lambda frames: frames, df.schema))
    gives_rows(spark, lambda: df.select(sf.pandas_udf(look_at_each, "string")(*df.columns)))


@pytest.mark.parametrize("names", [PLAIN, FLAT, ALL_TYPES], ids=len)
def test_a_function_of_groups_sees_the_same(spark, dice, names):
    df = table(spark, dice, some(dice, names))
    other = (
        table(spark, dice, some(dice, names), 150)
        .where("key > 20")
        .withColumn("key", sf.col("key") + 9)
    )
    keys = ["key", *[name for name in df.columns[2:3] if name in FLAT]]

    def in_pandas(key, *frames):
        return pd.DataFrame({"seen": [repr([key, list(map(look_at_and_spoil, frames))])]})

    def in_arrow(key, *tables):
        return pa.table({"seen": [repr([key, list(map(look_at_table, tables))])]})

    def lazily(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield from in_arrow(None, pa.table(next(batches))).to_batches()

    def by_key():
        return df.groupBy(*keys)

    def in_pairs():
        return df.groupBy("key").cogroup(other.groupBy("key"))

    seen = "seen string"
    gives_rows(spark, lambda: by_key().applyInPandas(lambda k, f: in_pandas(k, f), seen))
    agrees(spark, lambda: by_key().applyInArrow(lambda k, t: in_arrow(k, t), seen))
    agrees(spark, lambda: by_key().applyInArrow(lazily, seen))
    gives_rows(spark, lambda: in_pairs().applyInPandas(lambda k, a, b: in_pandas(k, a, b), seen))
    agrees(spark, lambda: in_pairs().applyInArrow(lambda k, a, b: in_arrow(k, a, b), seen))
    agrees(spark, lambda: by_key().applyInPandas(lambda frame: frame, df.schema))
    agrees(spark, lambda: by_key().applyInArrow(lambda rows: rows, df.schema))


def test_an_aggregate_function_sees_the_same(spark, dice):
    df = table(spark, dice, some(dice, ALL_TYPES))

    def in_pandas(*columns: pd.Series) -> str:
        return repr(list(map(look_at_series, columns)))

    def in_arrow(*columns: pa.Array) -> str:
        return repr([(each.type, each.offset, each.to_pylist()) for each in columns])

    kinds = sf.PandasUDFType.GROUPED_AGG, sf.ArrowUDFType.GROUPED_AGG
    for function in (
        sf.pandas_udf(in_pandas, "string", kinds[0]),
        sf.arrow_udf(in_arrow, "string", kinds[1]),
    ):
        seen = function(*df.columns)
        gives_rows(spark, lambda seen=seen: df.groupBy("key").agg(seen))
        window = Window.partitionBy("key")
        gives_rows(spark, lambda s=seen, w=window: df.select(sf.hash(s.over(w))))


def test_a_new_worker_has_pyarrows_compute_module(spark):
    def added(arrays: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return (vars(pa)["compute"].add(array, 1) for array in arrays)

    release(spark)
    assert spark.range(0, 1, 1, 1).select(sf.arrow_udf(added, "long")("id")).first()[0] == 1
