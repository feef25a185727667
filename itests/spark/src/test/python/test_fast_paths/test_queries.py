"""What the rest of a query gets from a function: its columns, partitioning and errors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import functions as sf

from comparing import agrees, gives_rows, in_groups


def test_columns_that_wait_for_a_function_that_reads_ahead_overflow_and_come_back(spark):
    @sf.pandas_udf("long")
    def at_the_end(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        all_rows = pd.concat(list(batches))
        yield from (all_rows[start : start + 777] for start in range(0, len(all_rows), 777))

    df = spark.range(0, 60_000, 1, 1).selectExpr("id", "repeat(string(id), 200) as text")
    # The hint keeps the text below the function.
    joined = df.hint("coalesce", 1).withColumn("again", at_the_end("id"))
    wrong = joined.where("id != again or text != repeat(string(again), 200)")
    assert (joined.agg(sf.sum("again")).first()[0], wrong.count()) == (sum(range(60_000)), 0)


@pytest.mark.parametrize("method", ["applyInPandas", "applyInArrow"])
def test_a_union_keeps_the_partitioning_that_it_declares(spark, method):
    def query():
        groups = in_groups(spark).repartition(1).groupBy("k")
        first, second = (getattr(groups, method)(lambda t: t, "k long, id long") for _ in range(2))
        return first.union(second).groupBy("k").agg(sf.sum("id")).orderBy("k")

    assert len(agrees(spark, query)) == 4


@pytest.mark.parametrize("kind", ["groups", "cogroups", "batches"])
def test_an_expression_takes_a_nested_result_with_nulls(spark, kind):
    schema = "ks array<string>, vs array<long>"
    frame = pd.DataFrame({"ks": [["a", "b"]], "vs": [[1, None]]})

    def query():
        one, other = in_groups(spark).groupBy("k"), in_groups(spark).groupBy("k")
        nested = {
            "groups": one.applyInPandas(lambda _: frame, schema),
            "cogroups": one.cogroup(other).applyInPandas(lambda _a, _b: frame, schema),
            "batches": in_groups(spark).mapInPandas(lambda frames: (frame for _ in frames), schema),
        }
        return nested[kind].select(sf.map_from_arrays("ks", "vs"))

    gives_rows(spark, query)


@pytest.mark.parametrize("fault", ["1 // 0", "next(iter([]))", "np.int64(n)", "(x for x in [n])"])
def test_a_row_function_that_fails_late_still_gives_the_rows_before(spark, fault):
    function = sf.udf(lambda n: eval(fault, {"n": n, "np": np}) if n == 250 else n, "long")
    df = spark.range(0, 1000, 1, 1).select(function("id").alias("n"))
    assert isinstance(agrees(spark, lambda: df.select("n")), str)
    gives_rows(spark, lambda: df.where("n >= 0").limit(200).agg(sf.sum("n")))


@pytest.mark.parametrize("oddity", ["false", "frozen"])
def test_an_odd_exception_is_reported(spark, oddity):
    class FalseError(Exception):
        def __len__(self):
            return 0

    class FrozenError(Exception):
        def __setattr__(self, name, value):
            raise AttributeError(name)

    def function(frame):
        try:
            if frame["k"][0] == 2:
                raise {"false": FalseError, "frozen": FrozenError}[oddity]("bad group")
        except FrozenError:
            raise ValueError("bad group")  # noqa: B904
        return frame

    groups = in_groups(spark).groupBy("k")
    assert "bad group" in agrees(spark, lambda: groups.applyInPandas(function, "k long, id long"))


def test_a_task_fails_if_pyspark_cannot_report_its_error(spark):
    def function(_):
        import pyspark.worker

        pyspark.worker.handle_worker_exception = None
        raise ValueError

    with pytest.raises(Exception, match="The Python worker failed"):
        spark.range(0, 1, 1, 1).select(sf.udf(function)("id")).collect()
