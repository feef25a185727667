"""Sessions with other settings, right and wrong, in the JVM that the tests share."""

from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import SparkSession

from behaviour import worker_ids
from sparks import Jvm
from udfdispatch.spark import configure, map_in_arrow


@pytest.mark.parametrize("too_late", [False, True])
def test_a_spark_without_the_plug_in_is_refused(classic, too_late):
    conf = {"spark.plugins.defaultList": ""}
    with (
        classic("local[1]", conf, configured=False) as spark,
        pytest.raises(RuntimeError, match="started without UDF Dispatch"),
    ):
        worker_ids(configure(SparkSession.builder).getOrCreate() if too_late else spark)


def test_a_wrong_setting_fails_the_job_by_name(classic):
    with (
        classic("local[1]", {"spark.udfdispatch.maxWorker": "2"}) as spark,
        pytest.raises(Exception, match=r"did not start on this executor.*maxWorker"),
    ):
        worker_ids(spark)


@pytest.mark.parametrize(
    ("conf", "on_pipes"),
    [({}, True), ({"spark.udfdispatch.python.dispatcher": "grpc-direct"}, False)],
)
def test_the_fastest_dispatcher_that_fits_is_taken_and_a_stop_leaves_nothing(
    classic, conf, on_pipes
):
    with classic("local[1]", conf) as spark:
        jvm = Jvm(spark.sparkContext._gateway.proc.pid)
        (worker,) = worker_ids(spark)
        script, *_, connection = jvm.descendants()[worker].split()[1:]
        assert (connection == "stdio") is on_pipes
    assert (jvm.workers(), jvm.our_threads(), Path(script).exists()) == (set(), [], False)


def test_without_worker_reuse_each_task_has_a_worker_of_its_own(classic):
    with classic("local[1]", {"spark.python.worker.reuse": "false"}) as spark:
        assert len(worker_ids(spark, 2)) == 2


def test_encrypted_broadcasts_and_another_python_are_refused(classic):
    with classic("local[1]", {"spark.io.encryption.enabled": "true"}) as spark:
        rate = spark.sparkContext.broadcast(19)
        df = map_in_arrow(
            spark.range(1), lambda _: [pa.record_batch({"n": [rate.value]})], "n long"
        )
        with pytest.raises(Exception, match=r"spark\.io\.encryption\.enabled"):
            df.collect()
        spark.sparkContext.pythonVer = "3.9"
        with pytest.raises(Exception, match=r"pickled by Python 3\.9.*PYSPARK_PYTHON"):
            worker_ids(spark)
