"""The settings that Spark would read if PySpark launched it now, besides those of the builder."""

from __future__ import annotations

import argparse
import os
import re
import shlex
from pathlib import Path

# Java's format for properties. A backslash at the end of a line joins the next line to it.
_COMMENT_OR_ENTRY = re.compile(r"^[ \t\f]*(?:[#!].*|((?:\\[\s\S]|[^\\\n])+))", re.MULTILINE)
_KEY_AND_VALUE = re.compile(r"((?:\\.|[^\\=:\s])*)\s*[=:]?(.*)")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_CONTROLS = {"f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def launch_settings() -> dict[str, str]:
    """Those of `spark-defaults.conf` and of `PYSPARK_SUBMIT_ARGS`, ranked as by spark-submit."""
    from pyspark.find_spark_home import _find_spark_home

    flags = _submit_flags()
    files = [flags.properties_file] if flags.properties_file else []
    if not files or flags.load_spark_defaults:
        folder = os.environ.get("SPARK_CONF_DIR") or Path(_find_spark_home(), "conf")
        files.insert(0, Path(folder, "spark-defaults.conf"))
    settings: dict[str, str] = {}
    for file in files + flags.extra_properties_file:
        # Spark itself reports a file that was named but is missing.
        if file.is_file():
            settings |= _properties(file.read_text("utf-8", errors="replace"))
    return settings | dict(each.partition("=")[::2] for each in flags.conf)


def _submit_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser("PYSPARK_SUBMIT_ARGS", add_help=False, allow_abbrev=False)
    parser.add_argument("--conf", "-c", action="append", default=[])
    parser.add_argument("--properties-file", type=Path)
    parser.add_argument("--extra-properties-file", type=Path, action="append", default=[])
    parser.add_argument("--load-spark-defaults", action="store_true")
    return parser.parse_known_args(shlex.split(os.environ.get("PYSPARK_SUBMIT_ARGS", "")))[0]


def _properties(text: str) -> dict[str, str]:
    entries = [
        re.sub(r"\\\n[ \t\f]*", "", each) for each in _COMMENT_OR_ENTRY.findall(text) if each
    ]
    pairs = [_KEY_AND_VALUE.findall(entry)[0] for entry in entries]
    return {_unescape(key): _unescape(value).strip() for key, value in pairs}


def _unescape(text: str) -> str:
    return _ESCAPE.sub(
        lambda found: chr(int(found[1], 16)) if found[1] else _CONTROLS.get(found[2], found[2]),
        text,
    )
