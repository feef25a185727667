"""What an engine asks for in `session_conf`. docs/workers.md describes each key."""

import re
from collections.abc import Mapping
from typing import NamedTuple

PREFIX = "udfdispatch."

# The additions, which an engine offers and the worker accepts.
INFER_OUTPUT_SCHEMA = "infer-output-schema"
DICTIONARIES = "dictionaries"
SCHEMA_CHANGES = "schema-changes"
PARAMETERS = "parameters"
BINDINGS = "bindings"
COLUMN_RESULT = "column-result"
KEEP_INPUT = "keep-input"
GROUPS = "groups"
RECEIPTS = "receipts"
ROW_CALLS = "row-calls"
ASYNC = "async"


class Place(NamedTuple):
    """Where the session's rows are in a whole table."""

    first_row: int = 0
    table_rows: int | None = None


class Options:
    def __init__(self, conf: Mapping[str, str]) -> None:
        self._own = {k.removeprefix(PREFIX): v for k, v in conf.items() if k.startswith(PREFIX)}
        self.parameters = self._below("param.")
        self.parameter_types = self._below("param-type.")
        self.bindings = self._below("bind.")

    def has(self, key: str) -> bool:
        return self._own.get(key) == "true"

    def text(self, key: str) -> str:
        return self._own.get(key, "")

    @property
    def place(self) -> Place:
        return Place(*self._fraction("rows"))

    @property
    def share(self) -> tuple[int, int]:
        """This session's number among those that share a rate, and how many they are."""
        number, count = self._fraction("share") or (0, 1)
        return number, max(count, 1)

    @property
    def group_keys(self) -> list[str] | None:
        """Empty if the whole table is one group, and None if there are no groups."""
        keys = self._below("group-by.")
        ordered = sorted(keys, key=lambda number: (len(number), number))
        return [keys[number] for number in ordered] if self.has(GROUPS) else None

    def _below(self, prefix: str) -> dict[str, str]:
        return {k.removeprefix(prefix): v for k, v in self._own.items() if k.startswith(prefix)}

    def _fraction(self, key: str) -> tuple[int, ...]:
        match = re.fullmatch(r"(\d{1,18})/(\d{1,18})", self.text(key))
        return (int(match[1]), int(match[2])) if match else ()
