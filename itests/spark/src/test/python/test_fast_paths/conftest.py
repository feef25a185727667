"""Each fast path is run beside Spark's own workers, on random tables and functions.

SEEDS=1-50 in the environment tries more of them.
"""

import os
import random

import pytest
from pyspark import cloudpickle

FIRST_SEED, LAST_SEED = map(int, os.environ.get("SEEDS", "1-2").split("-"))


@pytest.fixture(scope="module")
def spark(classic):
    settings = {"spark.sql.shuffle.partitions": "1", "spark.sql.session.timeZone": "Europe/Berlin"}
    with classic("local[1]", settings) as session:
        yield session


@pytest.fixture(params=range(FIRST_SEED, LAST_SEED + 1))
def dice(request, conf):
    """Also draws the limits of a batch."""
    dice = random.Random(f"{request.node.name} {request.param}")
    conf("spark.sql.execution.arrow.maxRecordsPerBatch", dice.choice([20, 150, 10_000]))
    conf("spark.sql.execution.arrow.maxBytesPerBatch", dice.choice([3000, 64 << 20, 64 << 20]))
    conf("spark.sql.execution.arrow.useLargeVarTypes", dice.random() < 0.15)
    return dice


@pytest.fixture(autouse=True, scope="module")
def functions_travel_whole(request):
    cloudpickle.register_pickle_by_value(request.module)
