"""Sets the globals through which a function reaches Spark: files, broadcasts, its task.

A worker runs one task at a time, and only those of one Spark session.
"""

import os
import struct
import sys
from collections.abc import Mapping

from pyspark import SparkFiles, TaskContext
from pyspark.accumulators import _accumulatorRegistry
from pyspark.core.broadcast import Broadcast, _broadcastRegistry
from pyspark.resource import ResourceInformation
from pyspark.serializers import CPickleSerializer

from udfdispatch._worker import failures
from udfdispatch._worker.protocol import limits
from udfdispatch._worker.protocol.messages import pb

_KEY = "udfdispatch.pyspark."
_NUMBERS = ("stageId", "partitionId", "attemptNumber", "taskAttemptId", "cpus")
# PySpark's workers import from here, which in local mode is the job's working folder.
_STARTED_IN = os.getcwd()


def setting(init: pb.Init, name: str) -> str:
    return init.session_conf.get(_KEY + name, "")


def enter(init: pb.Init) -> None:
    _enter_files(init)
    _enter_broadcasts(_below(_KEY + "broadcast.", init.session_conf))
    _enter_context(init.task_context)
    _accumulatorRegistry.clear()
    failures.other_ways_to_a_module = (
        "Or send it with addPyFile, --py-files or Spark Connect's addArtifact, or choose another"
        " interpreter with PYSPARK_PYTHON."
    )


def accumulator_updates(limit: int) -> bytes | None:
    """What the task has added, as the driver's Python reads it: each pickle after its length."""
    # Plain pickle cannot name a class that came with the function.
    dumps = CPickleSerializer().dumps
    updates = [dumps((key, held._value)) for key, held in _accumulatorRegistry.items()]
    if (size := sum(4 + len(update) for update in updates)) > limit:
        raise failures.FunctionOutputError(
            f"Its accumulators need {size} bytes, which "
            + limits.exceeds(limit, "Return that data as rows")
        )
    return b"".join(struct.pack(">i", len(update)) + update for update in updates) or None


def _enter_files(init: pb.Init) -> None:
    folder, artifacts = setting(init, "files"), setting(init, "artifacts")
    SparkFiles._root_directory = folder
    SparkFiles._is_running_on_worker = True
    os.environ["SPARK_JOB_ARTIFACT_UUID"] = artifacts or "default"
    if artifacts:
        os.makedirs(folder, exist_ok=True)
        os.chdir(folder)
    includes = filter(None, setting(init, "includes").split("/"))
    for path in [_STARTED_IN, folder, *(os.path.join(folder, name) for name in includes)]:
        if path not in sys.path:
            # After the worker's own folder, and before what is installed.
            sys.path.insert(1, path)
    # A module may have been added. To invalidate all caches would read each archive's index again.
    sys.path_importer_cache.pop(folder, None)


def _enter_broadcasts(paths: Mapping[str, str]) -> None:
    """One that the last task used too is not read again."""
    wanted = {int(key): path for key, path in paths.items()}
    for key in _broadcastRegistry.keys() - wanted.keys():
        del _broadcastRegistry[key]
    for key in wanted.keys() - _broadcastRegistry.keys():
        _broadcastRegistry[key] = Broadcast(path=wanted[key])


def _enter_context(values: Mapping[str, str]) -> None:
    context = TaskContext._getOrCreate()
    for name in _NUMBERS:
        setattr(context, f"_{name}", int(values[name]))
    context._localProperties = _below("property.", values)
    context._resources = {
        name: ResourceInformation(name, addresses.split(","))
        for name, addresses in _below("resource.", values).items()
    }


def _below(prefix: str, entries: Mapping[str, str]) -> dict[str, str]:
    return {key[len(prefix) :]: entries[key] for key in entries if key.startswith(prefix)}
