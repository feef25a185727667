"""Parameters, bindings and kept columns, through udfdispatch.testing."""

import dataclasses
import enum
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa
import pytest

from udfdispatch import context, testing

ROWS = {"k": ["b", "a", "b"], "n": [1, 2, 3]}
Size = enum.Enum("Size", {"SMALL": "s"})


def given(hint, text):
    got = []

    def f(value: hint, n: int):
        got.append(value)

    testing.run(f, ROWS, params={"value": text})
    return got[0]


@pytest.mark.parametrize(
    ("hint", "text", "value"),
    [
        (str, "007", "007"),
        (bool, "False", False),
        (float, "1e3", 1000.0),
        (Decimal, "0.10", Decimal("0.10")),
        (Path, "a/b", Path("a/b")),
        (date, "2024-02-29", date(2024, 2, 29)),
        (timedelta, "2min", timedelta(minutes=2)),
        (Size, "s", Size.SMALL),
        (Literal[1, 2], "2", 2),
        (int | None, "None", None),
        (str | int, "3", 3),
        (list[int], "1, 2", [1, 2]),
        (list[str], '["a,b"]', ["a,b"]),
        (tuple[str, float], "a,1", ("a", 1.0)),
        (dict[str, float], '{"a": 1}', {"a": 1.0}),
    ],
)
def test_text_is_converted_by_its_hint(hint, text, value):
    assert repr(given(hint, text)) == repr(value)


@pytest.mark.parametrize(
    ("hint", "text"),
    [(int, "1.5"), (bool, "maybe"), (Size, "m"), (list[int], "1,x"), (pd.DataFrame, "x")],
)
def test_text_that_does_not_fit_is_refused_with_the_users_line(hint, text):
    with pytest.raises(Exception, match=r'(?s)parameter "value".*def f\(value: hint'):
        given(hint, text)


def test_a_dataclass_takes_text_and_objects():
    @dataclasses.dataclass
    class Lookup:
        table: dict
        extra: int = 0

        def __call__(self, key: str, last=0) -> int:
            context().count("calls")
            return self.table[key] + self.extra + last

    params = {"table": {"a": 1, "b": 2}, "extra": "10", "last": "100"}
    result = testing.run(Lookup, ROWS, params=params, bind={"key": "k"})
    assert (result.table.to_pydict(), result.counts) == ({"Lookup": [112, 111, 112]}, {"calls": 3})


def test_bindings_can_swap_two_columns():
    def f(k: int, n: str):
        return n * k

    result = testing.run(f, ROWS, bind={"k": "n", "n": "k"})
    assert result.table["f"].to_pylist() == ["b", "aa", "bbb"]


def test_a_result_in_parts_of_any_size_goes_beside_its_rows():
    def f(n: Iterator[pa.Array]) -> Iterator[pa.Array]:
        whole = pa.concat_arrays(list(n))
        yield from (whole[:1], whole[1:])

    assert testing.run(f, ROWS, keep_input=True, batch_rows=2).table.to_pydict() == ROWS | {
        "f": [1, 2, 3]
    }


def test_a_declared_result_has_its_type_and_refuses_what_does_not_fit():
    def f(n: int):
        return 100 * n

    returns = pa.schema({"hundreds": pa.int8()})
    table = testing.run(f, {"n": [1]}, returns=returns).table
    assert table == pa.table({"hundreds": [100]}, returns)
    kept = testing.run(f, {"n": [1]}, returns=returns, keep_input=True).table
    assert kept.to_pydict() == {"n": [1], "hundreds": [100]}
    with pytest.raises(Exception, match="200"):
        testing.run(f, {"n": [2]}, returns=returns)


def test_a_shuffled_series_goes_beside_no_rows():
    def f(k: pd.Series) -> pd.Series:
        return k.sort_values()

    with pytest.raises(Exception, match="another order"):
        testing.run(f, ROWS, keep_input=True)


def test_a_result_does_not_replace_a_column():
    def n(k: str):
        return k

    with pytest.raises(Exception, match='already has a column "n"'):
        testing.run(n, ROWS, keep_input=True)


def test_groups_may_return_one_frame_again_and_again():
    reused = pd.DataFrame({"k": [""], "total": [0]})

    def f(key, pdf, scale: int):
        reused.loc[0] = [key[0], pdf.n.sum() * scale]
        return reused

    result = testing.run(f, pd.DataFrame(ROWS), group_by=["k"], params={"scale": "10"})
    assert result.table.to_pydict() == {"k": ["a", "b"], "total": [20, 40]}
