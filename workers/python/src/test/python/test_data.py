"""Values arrive unchanged, or there is an error."""

import math
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from engine import IDENTITY, NUMBERS, SessionError

IMPORTS = "from typing import *\nfrom datetime import *\nimport pandas as pd\n"
IDENTITIES = {
    "batch": "def x(x): return x",
    "batch-iterator": "def x(x): yield from x",
    "frame": "def x(x): return x",
    "frame-iterator": "def x(x): yield from x",
    "array": "def x(x): return x",
    "array-iterator": "def x(x): yield from x",
    "series": "def x(x): return x",
    "series-iterator": "def x(x): yield from x",
    "row": "def x(x): return x",
}
BIG = 2**63 - 2
# 01:30 in New York, twice in one night, and both sides of the hour that spring skips.
CLOCK_CHANGES = [s * 10**6 for s in (1730611800, 1730615400, 1710053999, 1710054000)]
DELICATE = {
    "int64": pa.array([BIG, None, -BIG]),
    "uint64": pa.array([2**64 - 1, None], pa.uint64()),
    "zoned": pa.array([*CLOCK_CHANGES, None], pa.timestamp("us", "America/New_York")),
    "nanoseconds": pa.array([1730611800_000000001, None], pa.timestamp("ns")),
    "decimal": pa.array([Decimal("9" * 20 + "." + "9" * 18), None, 1], pa.decimal128(38, 18)),
    "money": pa.array([Decimal("1.50"), None], pa.decimal128(9, 2)),
    "list": pa.array([[BIG, None], None, []]),
    "vector": pa.array([[0.1, 2.0], None], pa.list_(pa.float32())),
    "struct": pa.array([{"a": BIG, "b": [None, "s"]}, {"a": None, "b": None}, None]),
    "map": pa.array([[("k", BIG), ("n", None)], None, []], pa.map_(pa.string(), pa.int64())),
    "text": pa.array(["é", None, ""]),
    "flag": pa.array([True, None]),
    "day": pa.array([date(1, 1, 1), None, date(9999, 12, 31)]),
}
WORDS = pa.array(["a", None, "b", "a"]).dictionary_encode()
THOUSAND = pa.record_batch({"_0": range(1000)})


def run(worker, style, *arrays, **options):
    batches = [pa.record_batch({"x": array}) for array in arrays]
    return worker.run(IDENTITIES[style], *batches, udf={"eval_type": style}, **options)


@pytest.mark.parametrize("name", DELICATE)
@pytest.mark.parametrize("style", IDENTITIES)
def test_delicate_values_are_unchanged_in_every_style(worker, style, name):
    expected = pa.table({"x": DELICATE[name]})
    for returns in (None, expected.schema):
        assert run(worker, style, DELICATE[name], returns=returns).table == expected


@pytest.mark.parametrize("style", IDENTITIES)
def test_nan_and_null_stay_apart(worker, style):
    nan, null = run(worker, style, pa.array([math.nan, None])).values
    assert math.isnan(nan)
    assert null is None


@pytest.mark.parametrize("style", IDENTITIES)
def test_empty_batches_first_between_and_last_change_nothing(worker, style):
    full = pa.array([[1], [2]])
    outcome = run(worker, style, full[:0], full, full[:0], full, full[:0])
    assert outcome.table == pa.table({"x": [[1], [2]] * 2})


@pytest.mark.parametrize("style", IDENTITIES)
def test_no_batches_still_give_the_schema(worker, style):
    schema = pa.schema({"x": pa.decimal128(9, 2)})
    outcome = run(worker, style, schema=schema)
    assert (outcome.schema, outcome.batches) == (schema, [])


def test_an_empty_first_result_does_not_settle_the_types(worker):
    source = IMPORTS + "def f(n: pd.Series): return n.map(lambda v: f'#{v}')"
    assert worker.run(source, NUMBERS[:0], NUMBERS).values == ["#1", "#2", "#3"]


def test_rows_without_columns_are_counted(worker):
    rows = NUMBERS.select([])
    for source in (IDENTITY, IMPORTS + "def f(d: pd.DataFrame): return d"):
        assert [batch.num_rows for batch in worker.run(source, rows).batches] == [3]
    assert worker.run("def f(): return 7", rows).values == [7, 7, 7]


@pytest.mark.parametrize("style", IDENTITIES)
def test_dictionaries_may_change_between_batches(worker, style):
    many = [str(n) for n in range(300)]
    outcome = run(worker, style, WORDS, WORDS, pa.array(many).dictionary_encode())
    assert outcome.values == WORDS.to_pylist() * 2 + many


def test_dictionaries_are_decoded_for_an_engine_that_does_not_take_them(worker):
    source = """
    def f(batch):
        words = pa.array(["a", "b", "a"]).dictionary_encode()
        lists = pa.ListArray.from_arrays([0, 1, 1, 3], words)
        return pa.record_batch({"w": words, "s": pa.StructArray.from_arrays([lists], ["l"])})[1:]
    """
    expected = pa.table({"w": ["b", "a"], "s": [{"l": []}, {"l": ["b", "a"]}]})
    assert worker.run(source, NUMBERS, bare=True).table == expected


def test_an_identity_keeps_unusual_types_and_all_metadata(worker):
    tags = pa.array([0, 1, 0, 1], pa.int8())
    arrays = [
        WORDS,
        pa.ListArray.from_arrays([0, 1, 1, 2, 4], WORDS),
        pa.UnionArray.from_sparse(tags, [pa.array(range(4)), pa.array("abcd")]),
        pa.array(["a string too long to be inline", None, "", "b"], pa.string_view()),
        pa.array([[1], None, [], [2]], pa.list_view(pa.int8())),
        pa.RunEndEncodedArray.from_arrays([3, 4], ["x", None]),
        pa.ExtensionArray.from_storage(pa.uuid(), pa.array([bytes(16)] * 4, pa.binary(16))),
    ]
    fields = [pa.field("same", array.type, metadata={"k": "v"}) for array in arrays]
    batch = pa.record_batch(arrays, schema=pa.schema(fields, {"owner": "me"}))
    outcome = worker.run(IDENTITY, batch)
    assert outcome.schema.equals(batch.schema, check_metadata=True)
    assert outcome.batches == [batch]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("'b': ['s'], 'a': [1]", 'column 1 should be "a" int64, but is "b" string'),
        ("'a': [1.0], 'b': ['s']", 'column 1 should be "a" int64, but is double'),
        ("'a': [1], 'b': ['s'], 'c': [1]", 'column 3 should be absent, but is "c" int64'),
        ("'a': [1]", 'column 2 should be "b" string, but is absent'),
        ("'a': [1, None], 'b': ['s', 't']", 'field "a" should have no nulls, but has 1'),
    ],
)
def test_output_that_is_not_as_declared_names_field_expected_and_actual(worker, columns, words):
    returns = pa.schema([pa.field("a", pa.int64(), nullable=False), ("b", pa.string())])
    with pytest.raises(SessionError, match="^FunctionOutputError: .*declared schema: " + words):
        worker.run(f"def f(_): return pa.table({{{columns}}})", NUMBERS, returns=returns)


def test_a_nested_null_is_refused_unless_its_parent_is_null(worker):
    strict = pa.struct([pa.field("a", pa.int64(), nullable=False)])
    returns = pa.schema({"x": pa.list_(strict)})
    assert run(worker, "batch", pa.array([[{"a": 1}, None]]), returns=returns).schema == returns
    with pytest.raises(SessionError, match=r'"x\.item\.a" should have no nulls, but has 1'):
        run(worker, "batch", pa.array([[{"a": 1}, {"a": None}]]), returns=returns)


@pytest.mark.parametrize("make", ["pa.table", "pd.DataFrame"])
def test_a_schema_that_changes_mid_stream_is_an_error(worker, make):
    source = f"{IMPORTS}def f(): yield {make}({{'a': [1]}}); yield {make}({{'a': [1.5]}})"
    with pytest.raises(SessionError, match=r'changed .* should be "a" int64, but is double'):
        worker.run(source, NUMBERS)


@pytest.mark.parametrize("container", ["pa.Array", "pd.Series"])
def test_total_rows_must_match_and_boundaries_need_not(worker, container):
    make = container.replace("Array", "array")
    source = (
        f"{IMPORTS}def f(i: Iterator[{container}]):\n"
        f" for n in (300, 300, %d): yield {make}(range(n))"
    )
    assert len(worker.run(source % 400, THOUSAND).batches) == 3
    for last in (399, 401):
        with pytest.raises(SessionError, match=f"got 1000 rows and returned {600 + last}"):
            worker.run(source % last, THOUSAND)
    with pytest.raises(SessionError, match="got 1000 rows and returned 999"):
        worker.run(f"{IMPORTS}def f(a: {container}): return a[1:]", THOUSAND)


@pytest.mark.parametrize(
    "function",
    [
        "def f(n: int): return VALUE",
        "def f(n: pd.Series): return pd.Series([VALUE] * 3)",
        "def f(d: pd.DataFrame): return pd.DataFrame({'x': [VALUE] * 3})",
    ],
    ids=["row", "series", "frame"],
)
@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("2**63", pa.int64()),
        ("2**64", pa.int64()),
        ("300", pa.int8()),
        ("-1", pa.uint32()),
        ("1.5", pa.int64()),
        ("1.239", pa.decimal128(9, 2)),
        ("1e300", pa.float32()),
        ("10**20", pa.decimal128(38, 19)),
        ("'1'", pa.int64()),
        ("1", pa.string()),
        ("1", pa.timestamp("us")),
        ("'abc'", pa.list_(pa.string())),
        ("[1.5]", pa.list_(pa.int64())),
        ("{'a': 1, 'b': 2}", pa.struct({"a": pa.int64()})),
        ("datetime(2024, 1, 1, 12)", pa.date32()),
        ("datetime(2024, 1, 1, 0, 0, 0, 5)", pa.timestamp("s")),
        ("datetime(2024, 1, 1)", pa.timestamp("us", "Asia/Tokyo")),
    ],
    ids=str,
)
def test_overflow_and_any_other_loss_is_an_error(worker, function, value, kind):
    source = IMPORTS + function.replace("VALUE", value)
    with pytest.raises(SessionError, match=r'^FunctionOutputError: .*should be "x"'):
        worker.run(source, NUMBERS, returns=pa.schema({"x": kind}))


def test_overflow_is_an_error_with_no_declared_type_too(worker):
    with pytest.raises(SessionError, match=f"FunctionOutputError.*{2**64}"):
        worker.run("def f(n: int): return 2**64", NUMBERS)


@pytest.mark.parametrize("batches", [([1, 2], [1, 5]), ([1, 2], [0, 1]), ([True], [False])])
def test_a_pivots_columns_are_not_taken_for_those_of_an_earlier_batch(worker, batches):
    source = IMPORTS + "def f(d: pd.DataFrame): return pd.get_dummies(d.n)"
    with pytest.raises(SessionError, match="schema changed after the first batch"):
        worker.run(source, *(pa.record_batch({"n": values}) for values in batches))


def test_numbered_columns_take_the_declared_names_in_order(worker):
    source = IMPORTS + "def f(d: pd.DataFrame): return pd.DataFrame([(1, 2)])"
    returns = pa.schema({"a": pa.int64(), "b": pa.int64()})
    assert worker.run(source, NUMBERS, returns=returns).table.to_pydict() == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        ("d.agg(['min', 'max'])", {"index": ["min", "max"], "n": [1, 3]}),
        ("d.groupby('n').agg({'n': 'count'})", {"n_index": [1, 2, 3], "n": [1, 1, 1]}),
        ("d.set_index('n', drop=False)", {"n": [1, 2, 3]}),
        ("d.sort_values('n', ascending=False).query('n != 2')", {"n": [3, 1]}),
    ],
)
def test_an_index_is_dropped_only_if_it_holds_no_data(worker, frame, expected):
    source = f"{IMPORTS}def f(d: pd.DataFrame): return {frame}"
    assert worker.run(source, NUMBERS).table.to_pydict() == expected


def test_periods_become_text(worker):
    source = IMPORTS + "def f(t: pd.Series): return t.dt.to_period('M')"
    times = pa.record_batch({"t": [datetime(2019, 3, 23), None]})
    assert worker.run(source, times).values == ["2019-03", None]


@pytest.mark.parametrize(
    "function",
    [
        "def f(x: list): return x[0]['m'].get('k')",
        "def f(x: pd.Series): return x.map(lambda v: v[0]['m'].get('k'))",
    ],
)
def test_maps_arrive_as_dicts(worker, function):
    kind = pa.list_(pa.struct({"m": pa.map_(pa.string(), pa.int64())}))
    batch = pa.record_batch({"x": pa.array([[{"m": [("k", 7)]}]], kind)})
    assert worker.run(IMPORTS + function, batch).values == [7]


@pytest.mark.parametrize("style", ["row", "series"])
def test_a_map_with_a_repeated_key_loses_nothing(worker, style):
    maps = pa.array([[("k", 1)], [("k", 1), ("k", 2)]], pa.map_(pa.string(), pa.int64()))
    assert run(worker, style, maps).table == pa.table({"x": maps})


def test_a_field_that_the_function_drops_stays_dropped(worker):
    source = "def f(x: list): return [{'a': item['a']} for item in x]"
    assert worker.run(source, pa.record_batch({"x": [[{"a": 1, "b": 2}]]})).values == [[{"a": 1}]]


def test_a_large_integer_that_pandas_has_rounded_is_an_error(worker):
    source = IMPORTS + "def f(n: pd.Series): return n.astype(float)"
    returns = pa.schema({"x": pa.int64()})
    exact, rounded = (pa.record_batch({"n": [n, None]}) for n in (2**53 - 1, 2**53 + 1))
    assert worker.run(source, exact, returns=returns).values == [2**53 - 1, None]
    with pytest.raises(SessionError, match="is double, which has rounded integers"):
        worker.run(source, rounded, returns=returns)


@pytest.mark.parametrize("style", ["row", "series"])
def test_a_float_becomes_the_decimal_that_it_prints_as(worker, style):
    returns = pa.schema({"x": pa.decimal128(38, 18)})
    outcome = run(worker, style, pa.array([0.1, 1e-7, 1e19, None]), returns=returns)
    assert outcome.values == [Decimal("0.1"), Decimal("1e-7"), 10**19, None]
