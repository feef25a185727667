"""What Spark must be started with."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udfdispatch.spark._launch_settings import launch_settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PLUGIN = "io.udfdispatch.spark.UdfDispatchPlugin"
_EXTENSIONS = "io.udfdispatch.spark.UdfDispatchExtensions"
# Spark joins each of these to a list that users set in many places, and so must not be replaced.
_FURTHER_PLUGINS = "spark.plugins.defaultList"
_FURTHER_CLASS_PATH = "spark.driver.defaultExtraClassPath"


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Changes the builder so that it loads our plug-in, which sees to the rest, and returns it.

    Call it after `remote`, and before Spark is running: one that runs cannot load a plug-in. A
    second call changes nothing. Like the builder, it is for one thread at a time.

    A builder for a Spark Connect server elsewhere stays as it is, since the server needs that.
    """
    options: dict[str, Any] = builder._options
    if str(options.get("spark.remote") or os.environ.get("SPARK_REMOTE")).startswith("sc://"):
        return builder
    path = jar()
    # A value in the builder replaces the one from any other place, so it must include that one.
    elsewhere = _add_to_running_jvm(path) if _jvm_is_running() else launch_settings()
    for key, ours, separator in [
        (_FURTHER_PLUGINS, _PLUGIN, ","),
        (_FURTHER_CLASS_PATH, str(path), os.pathsep),
    ]:
        theirs = _items(options.get(key, elsewhere.get(key)), separator)
        builder = builder.config(key, separator.join(dict.fromkeys([*theirs, ours])))
    return builder


def require_configured(spark: SparkSession) -> None:
    """Otherwise PySpark would run the function itself, and nobody would know.

    The lists of plug-ins prove nothing, since a builder copies them into a running session too.
    """
    if _EXTENSIONS not in _items(spark.conf.get("spark.sql.extensions", ""), ","):
        raise RuntimeError(
            "This Spark was started without UDF Dispatch. Stop it, and start it with"
            " udfdispatch.spark.configure(SparkSession.builder).getOrCreate()."
            f" A Spark Connect server needs our jar and spark.plugins={_PLUGIN}."
        )


def jar() -> Path:
    path = Path(__file__).resolve().with_name("udf-dispatch-spark.jar")
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Install udfdispatch from its wheel.")
    return path


def _jvm_is_running() -> bool:
    """True under spark-submit, and after a stop."""
    from pyspark import SparkContext

    return SparkContext._gateway is not None or "PYSPARK_GATEWAY_PORT" in os.environ


def _add_to_running_jvm(path: Path) -> dict[str, str]:
    """Returns the JVM's settings. A setting reaches its class path only when it is launched."""
    from pyspark import SparkConf, SparkContext

    SparkContext._ensure_initialized()
    java = SparkContext._jvm.java
    java.lang.Thread.currentThread().getContextClassLoader().addURL(java.net.URL(path.as_uri()))
    return dict(SparkConf().getAll())


def _items(text: str | None, separator: str) -> list[str]:
    return [item.strip() for item in (text or "").split(separator) if item.strip()]
