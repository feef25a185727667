"""How a function's results are converted, and when they are read."""

import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as sf

from comparing import agrees, gives_rows, in_groups, some, table

ODD_VALUES = (
    *(None, True, 0, -1, 300, 2**40, 2**63, 2**70, 0.5, float("nan"), float("inf"), "", "7", "é日"),
    *(
        "\ud800",
        b"x",
        Decimal("1.25"),
        date(2024, 2, 29),
        datetime(2024, 3, 31, 2, 30),
        [1],
        (1, 2),
    ),
    *(np.int64(3), np.float32(1.5), np.float64(2), np.True_),
)
USUAL_VALUES = {
    "long": (None, 0, -1, 2**40, np.int64(3), np.int32(4)),
    "tinyint": (None, 0, -1, 100),
    "double": (None, 0.5, float("nan"), 3, np.float32(1.5), np.float64(2)),
    "string": (None, "", "7", "é日"),
    "boolean": (None, True, False),
    "date": (None, date(2024, 2, 29)),
    "decimal(10,2)": (None, Decimal("1.25"), Decimal(7)),
}


def test_a_pickled_result_of_any_type_is_coerced_as_spark_does(spark, dice):
    values = [each for each in ODD_VALUES if not isinstance(each, np.generic)]
    dice.shuffle(values)
    types = ("boolean", "tinyint", "smallint", "int", "long", "float", "double", "binary")
    texts = [each for each in values if isinstance(each, str | int | float | None)]
    columns = [sf.udf(lambda n: values[n % len(values)], each)("id") for each in some(dice, types)]
    columns.append(sf.udf(lambda n: texts[n % len(texts)])("id"))
    gives_rows(spark, lambda: spark.range(0, 500, 1, 1).select(*columns))
    gives_rows(spark, lambda: spark.range(0, 500, 1, 1).select(columns[0]))


def test_a_result_that_is_changed_later_is_read_when_spark_reads_it(spark):
    kept = bytearray(1)

    def change(n):
        kept[0] = n % 256
        return kept

    class Changing:
        def eval(self, n):
            yield (change(n),)

    numbers = spark.range(0, 350, 1, 1)
    gives_rows(spark, lambda: numbers.select(sf.udf(change, "binary")("id")))
    for use_arrow in (False, True):
        function = sf.udtf(Changing, returnType="b binary", useArrow=use_arrow)
        gives_rows(spark, lambda f=function: numbers.lateralJoin(f(sf.col("id").outer())))


def test_an_object_that_the_function_uses_again_is_read_in_time(spark):
    shared_list, shared_bytes = [], bytearray(1)

    def in_list(values):
        shared_list[:] = values.to_pylist()
        return shared_list

    def in_bytes(key, _frame):
        shared_bytes[0] = 65 + key[0]
        return pd.DataFrame({"text": [shared_bytes]})

    def in_global_list(values):
        return vars(sys).setdefault("one_for_all_functions", in_list)(values)

    listed = sf.arrow_udf(in_global_list, "array<long>", sf.ArrowUDFType.GROUPED_AGG)
    groups = in_groups(spark, 20).groupBy("k")
    gives_rows(spark, lambda: groups.agg(listed("id"), listed("k")))
    gives_rows(spark, lambda: groups.applyInPandas(in_bytes, "text string"))


def values_for(dice, sql_type, *, is_faulty):
    """One for each key. A faulty list has any value at all, late among them."""
    values = dice.choices(USUAL_VALUES[sql_type], k=200)
    if is_faulty:
        values[dice.randrange(60, 90)] = dice.choice(ODD_VALUES)
    return values


@pytest.mark.parametrize("is_faulty", [False, True])
@pytest.mark.parametrize("library", ["pandas", "arrow"])
def test_the_values_of_groups_are_converted_as_each_alone(spark, dice, library, is_faulty):
    def function(sql_type):
        values = values_for(dice, sql_type, is_faulty=is_faulty)
        if library == "pandas":
            return sf.pandas_udf(
                lambda keys: values[keys[0]], sql_type, sf.PandasUDFType.GROUPED_AGG
            )("key")
        values = [pa.scalar(each) if isinstance(each, float) else each for each in values]
        return sf.arrow_udf(
            lambda keys: values[keys[0].as_py()], sql_type, sf.ArrowUDFType.GROUPED_AGG
        )("key")

    df = table(spark, dice, [])
    calls = [function(each) for each in dice.sample(list(USUAL_VALUES), 1 if is_faulty else 3)]
    agrees(spark, lambda: df.groupBy("key").agg(*calls))
    agrees(spark, lambda: df.select("n", *[call.over(Window.partitionBy("key")) for call in calls]))


@pytest.mark.parametrize("is_faulty", [False, True])
def test_the_frames_of_groups_are_converted_as_each_alone(spark, dice, is_faulty):
    sql_type = dice.choice(list(USUAL_VALUES))
    values = values_for(dice, sql_type, is_faulty=is_faulty)
    reused = pd.DataFrame({"key": [0], "value": [None]})

    def refill(key, _value):
        reused.loc[0, "key"] = key
        return reused

    ways = [
        lambda key, value: pd.DataFrame({"key": key, "value": [value] * (key % 4)}),
        lambda key, value: pd.DataFrame({"value": [value, None], "key": float(key)}, index=[7, 7]),
        lambda key, value: pd.DataFrame([(key, value)]),
        lambda key, value: pd.DataFrame({"key": pd.Categorical([key]), "value": [value]}),
        lambda key, value: pd.DataFrame({"key": key, "value": [value] * 5000}),
        lambda _key, _value: pd.DataFrame(),
        refill,
    ]
    chosen = dice.choices(ways, [20, 10, 10, 2, 1, 2, 10], k=200)
    if is_faulty and dice.random() < 0.3:
        chosen[70] = dice.choice(
            [lambda k, _: pd.DataFrame({"key": [k]}), lambda k, _: k, lambda k, _: {}[k]]
        )

    def function(key, _frame):
        return chosen[key[0]](int(key[0]), values[key[0]])

    df = table(spark, dice, [])
    agrees(spark, lambda: df.groupBy("key").applyInPandas(function, f"key long, value {sql_type}"))


@pytest.mark.parametrize("is_faulty", [False, True])
def test_the_tables_of_groups_are_converted_as_each_alone(spark, dice, is_faulty):
    reused = np.zeros(2, np.int64)

    def refill(key):
        reused[:] = key
        return pa.table({"key": reused, "text": ["a", None]})

    ways = [
        refill,
        lambda key: pa.table({"text": [str(key)], "key": [key]}),
        lambda key: pa.concat_tables([refill(key), refill(key).slice(1)]),
        lambda key: refill(key).slice(0, 0),
        lambda _key: pa.table({}),
    ]
    chosen = dice.choices(ways, [10, 10, 3, 3, 1], k=200)
    if is_faulty:
        chosen[70] = dice.choice(
            [
                lambda k: pa.table({"key": [k]}),
                lambda k: pa.table({"key": [0.5], "text": [""]}),
                str,
            ]
        )
    df = table(spark, dice, []).groupBy("key")
    agrees(
        spark,
        lambda: df.applyInArrow(
            lambda k, _: chosen[k[0].as_py()](k[0].as_py()), "key long, text string"
        ),
    )


@pytest.mark.parametrize("is_faulty", [False, True])
@pytest.mark.parametrize("use_arrow", [False, True])
def test_the_rows_of_a_table_function_are_converted_as_each_alone(
    spark, dice, use_arrow, is_faulty
):
    sql_type = dice.choice(list(USUAL_VALUES))
    values = [
        None if isinstance(v, np.generic) else v
        for v in values_for(dice, sql_type, is_faulty=is_faulty)
    ]
    ways = [
        lambda n, value: [(n, value)] * (n % 3),
        lambda n, value: [[n, value], None],
        lambda n, value: [{"m": n, "value": value}],
        lambda _n, _value: None,
    ]
    chosen = dice.choices(ways, [30, 1, 1, 1], k=200)
    if is_faulty and dice.random() < 0.5:
        chosen[70] = dice.choice([lambda n, _: [(n,)], lambda n, _: n, lambda n, _: {}[n]])

    class Function:
        def eval(self, n, _text):
            return chosen[n](n, values[n])

        def terminate(self):
            yield -1, None

    function = sf.udtf(Function, returnType=f"m long, value {sql_type}", useArrow=use_arrow)
    df = table(spark, dice, ["text"], 200)
    agrees(spark, lambda: df.lateralJoin(function(sf.col("n").outer(), sf.col("text").outer())))
