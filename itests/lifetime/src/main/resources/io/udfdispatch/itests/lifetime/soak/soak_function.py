"""What the Python worker runs: 2 n + salt. SoakFunction.java does the same."""

import multiprocessing
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

import udfdispatch

# What a function keeps in its globals, and leaves to the end of the program.
if PATH := udfdispatch.context().conf.get("soak.file"):
    WEIGHTS = b"w" * (48 << 20)
    FILE = open(PATH, "r+")  # noqa: SIM115
    CHILDREN = multiprocessing.Pool(2)
    THREADS = ThreadPoolExecutor(2)


def f(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    conf = udfdispatch.context().conf
    salt = int(conf["soak.salt"])
    for number, batch in enumerate(batches, 1):
        if PATH:
            FILE.write(THREADS.submit(CHILDREN.apply, chr, [WEIGHTS[0]]).result())
        if number == 2:
            _misbehave(conf["soak.disturbance"], conf["soak.child"])
        # By way of a buffer, since pyarrow imports pandas to read a list, which takes long.
        values = memoryview(bytearray(batch["n"].buffers()[1])).cast("q")[: batch.num_rows]
        for row, value in enumerate(values):
            values[row] = 2 * value + salt
        column = pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(values)])
        yield pa.RecordBatch.from_arrays([column], schema=batch.schema)


def _misbehave(disturbance: str, child: str) -> None:
    if disturbance == "THROW":
        raise ValueError("as asked")
    if disturbance == "EXIT":
        os._exit(3)
    if disturbance == "SPAWN":
        subprocess.Popen(["sh", "-c", child])
    if disturbance == "THREAD":
        threading.Thread(target=time.sleep, args=[3600], daemon=True).start()
    if disturbance == "HANG":
        time.sleep(3600)
