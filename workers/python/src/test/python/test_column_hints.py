"""A row function never gets values that contradict its hints."""

from datetime import date, datetime

import pyarrow as pa
import pytest

from engine import SessionError

IMPORTS = "from datetime import *\nfrom decimal import Decimal\nfrom typing import *\n"
SALES = pa.record_batch(
    {
        "price": ["5", "#DIV/0!"],
        "qty": [3, 2],
        "day": [date(2025, 5, 2)] * 2,
        "sold at": [datetime(2025, 5, 2)] * 2,
        "tax": [0.29, 1.0],
        "tags": [["a"], []],
    }
)


@pytest.mark.parametrize(
    ("parameters", "problem"),
    [
        ("price: float, qty: int", 'price as float, but the column "price" has str'),
        ("qty: int, price: 'Decimal | None'", 'price as Decimal, but the column "price" has str'),
        ("qty: int, skipped=0, price: bool = True", "price as bool"),
        ("qty: int, *, price: Optional[datetime]", "price as datetime"),
        ("qty: int, *rest: int", 'rest as int, but the column "price" has str'),
        ("qty: str", 'qty as str, but the column "qty" has int'),
        ("day: Literal['2025-05-02']", 'day as str, but the column "day" has date'),
        ("qty: date", "qty as date.*add --type qty=date"),
        ("qty: bool", "qty as bool.*add --type qty=boolean"),
        ("sold_at: date", "sold_at as date.*has datetime values.*--type 'sold at=date'"),
        ("tax: Decimal", "tax as Decimal.*has float values.*take a str, add --type tax=text"),
        ("price: list[str]", "price as list.*convert the value"),
        ("tags: str", "tags as str.*has list values"),
    ],
)
@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_hint_that_contradicts_its_column_is_refused(worker, prefix, parameters, problem):
    with pytest.raises(SessionError, match=f"f takes {problem}"):
        worker.run(f"{IMPORTS}{prefix}def f({parameters}): return 1", SALES)


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())], ids=str
)
def test_every_form_of_text_is_text(worker, kind):
    batch = pa.record_batch({"price": pa.array(["5"], kind)})
    with pytest.raises(SessionError, match="has str"):
        worker.run("def f(price: float): return price * 3", batch)


@pytest.mark.parametrize("hint", ["str", "'float | str'", "Any", "object", "'unimported.Price'"])
def test_a_hint_that_may_mean_text_gets_it(worker, hint):
    source = f"{IMPORTS}def f(qty: float, price: {hint}): return price * qty"
    assert worker.run(source, SALES).values == ["555", "#DIV/0!#DIV/0!"]


def test_numbers_serve_for_each_other_and_so_do_containers(worker):
    source = f"{IMPORTS}def f(qty: Decimal, tax: int, tags: tuple): return qty + tax + len(tags)"
    assert worker.run(source, SALES).values == [4.29, 3]


def test_a_column_of_nulls_fits_every_hint(worker):
    batch = pa.record_batch({"price": pa.nulls(2, pa.string())})
    assert worker.run("def f(price: float): return price is None", batch).values == [True, True]


def test_a_function_for_pyspark_is_called_as_spark_calls_it(worker):
    source = "import pyspark.sql.functions\ndef f(price: float): return price * 2"
    assert worker.run(source, SALES).values == ["55", "#DIV/0!#DIV/0!"]
