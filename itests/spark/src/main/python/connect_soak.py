"""Clients come and go on one Spark Connect server, which must keep nothing of theirs.

Each calls PySpark's own `mapInPandas` and a plain `udf`, and knows nothing of the plug-in.
Run it with bin/soak. Its argument is the number of clients.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as sf

from sparks import NO_IDLE_TIMERS, connect_server, eventually

AT_ONCE = 3


def visit(address: str, number: int) -> set[int]:
    """Runs one client from start to end, and returns the process ids of its workers."""

    def add(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for frame in frames:
            yield pd.DataFrame({"sum": frame["id"] + number, "pid": os.getpid()})

    spark = SparkSession.builder.remote(address).create()
    try:
        rows = spark.range(0, 10, 1, 1).mapInPandas(add, "sum long, pid long").collect()
        plain = sf.udf(lambda value: (value + number, os.getpid()), "sum long, pid long")
        rows += (
            spark.range(10, 20, 1, 1).select(plain("id").alias("both")).select("both.*").collect()
        )
    finally:
        spark.stop()
    if [row.sum for row in rows] != list(range(number, number + 20)):
        raise RuntimeError(f"Client {number} got {rows}")
    return {row.pid for row in rows}


def main(clients: int) -> bool:
    with (
        tempfile.TemporaryDirectory() as folder,
        connect_server(Path(folder), "local[2]", NO_IDLE_TIMERS) as (address, server),
    ):

        def counts() -> dict[str, int]:
            return {
                "processes": len(server.descendants()),
                "our threads": len(server.our_threads()),
            }

        before, all_before, began = counts(), len(server.threads()), time.monotonic()
        with ThreadPoolExecutor(AT_ONCE) as pool:
            workers = set().union(*pool.map(visit, [address] * clients, range(clients)))
        seconds = time.monotonic() - began
        after = eventually(counts, before.__eq__)

        print(f"\n{seconds:.0f} s: {clients} Spark Connect clients, on {len(workers)} workers\n")
        print(f"{'The server':<24}{'before':>7}{'after':>11}")
        for name, count in before.items():
            print(f"{name:<24}{count:>7}{after[name]:>11}")
        # The total grows without a leak: Spark's block manager has two pools of up to 100 threads.
        print(f"{'all threads, unchecked':<24}{all_before:>7}{len(server.threads()):>11}")
        if after != before:
            print(*server.descendants().values(), *server.our_threads(), sep="\n")
        return after == before and len(workers) >= clients


if __name__ == "__main__":
    passed = main(int(sys.argv[1]))
    print("\nPASSED" if passed else "\nFAILED")
    sys.exit(not passed)
