"""--group-by and --whole-table, beside pandas' own groupby."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from launcher import command, finish, numbers, run

TOTALS = """
def f(key, pdf):
    assert list(pdf.index) == list(range(len(pdf))) and pdf.n.is_monotonic_increasing
    return pd.DataFrame([{"key": str(key), "rows": len(pdf), "total": pdf.n.sum()}])
"""


@pytest.mark.parametrize("flags", [[], ["--parallel", "3"]], ids=len)
def test_each_group_is_one_call_in_the_order_of_the_keys(flags):
    random = np.random.default_rng(1)
    # One group is longer than several batches, and most are a few rows.
    keys = np.where(random.random(50_000) < 0.5, 0, random.integers(-900, 900, 50_000))
    frame = pd.DataFrame({"a": keys, "b": np.where(keys % 2, "x", "xy"), "n": range(50_000)})
    frame.to_csv("in.csv", index=False)
    run(TOTALS, "in.csv", "--group-by", "b,a", "--output", "out.parquet", *flags)
    assert pq.read_table("out.parquet").to_pylist() == [
        {"key": str((b, int(a))), "rows": len(rows), "total": rows.n.sum()}
        for (b, a), rows in frame.groupby(["b", "a"])
    ]


def test_nulls_nans_and_zeros_are_one_key_each():
    nan = float("nan")
    table = pa.table({"k": [None, nan, 0.0, -1.5, -0.0, nan, None], "n": range(7)})
    pq.write_table(table, "in.parquet")
    function = "def f(key, rows: pa.Table): return pa.table({'n': [str(rows['n'].to_pylist())]})"
    lines = run(function, "in.parquet", "--group-by", "k").splitlines()
    assert lines[1:] == ["[3]", '"[2, 4]"', '"[1, 5]"', '"[0, 6]"']


def test_a_table_larger_than_the_hosts_memory_is_grouped():
    with pq.ParquetWriter(
        "in.parquet", pa.schema({"k": "int64", "n": "int64", "s": "string"})
    ) as w:
        for start in range(0, 600_000, 10_000):
            rows = np.arange(start, start + 10_000)
            w.write_table(pa.table({"k": rows * 7919 % 5, "n": rows, "s": ["x" * 1500] * 10_000}))
    function = """
    from collections.abc import Iterator
    def f(key, batches: Iterator[pa.RecordBatch]):
        rows = [n for batch in batches for n in batch["n"].to_pylist()]
        assert rows == sorted(rows)
        status = f"/proc/{os.getppid()}/status"
        peak = open(status).read().split("VmHWM:")[1].split()[0] if os.path.exists(status) else 0
        yield pa.table({"k": [key[0]], "rows": [len(rows)], "peak": [int(peak)]})
    """
    arguments = command(function, "in.parquet", "--group-by", "k", "--output", "out.parquet")
    finish(arguments, env=os.environ | {"UDF_JAVA_OPTIONS": "-Xmx256m"})
    result = pq.read_table("out.parquet").to_pydict()
    assert (result["k"], result["rows"]) == ([0, 1, 2, 3, 4], [120_000] * 5)
    assert max(result["peak"]) < 800 << 10


@pytest.mark.parametrize("second", [["s", "m"], ["m", "s"]], ids=["alike", "different"])
def test_categories_are_grouped_by_their_values(second):
    Path("in").mkdir()
    for name, order in (("1", ["s", "m"]), ("2", second)):
        sizes = pd.Categorical(["s", "m"], order, ordered=True)
        pd.DataFrame({"size": sizes, "n": int(name)}).to_parquet(f"in/{name}.parquet")
    run("def f(df): return df", "in", "--group-by", "size", "--output", "out.parquet")
    result = pd.read_parquet("out.parquet")
    assert result.to_dict("list") == {"size": ["m", "m", "s", "s"], "n": [1, 2, 1, 2]}
    assert (result["size"].dtype == "category") == (second == ["s", "m"])


def test_a_column_for_each_group_goes_beside_its_rows():
    Path("in.csv").write_text("k,n\nb,1\na,10\nb,3\n")
    function = "def f(n: pd.Series) -> pd.Series: return n - n.min()"
    assert "--keep-input" in run(function, "in.csv", "--group-by", "k", exit_code=2)
    lines = run(function, "in.csv", "--group-by", "k", "--keep-input").split()
    assert lines == ["k,n,f", "a,10,0", "b,1,0", "b,3,2"]


JAVA = """
public class F implements BatchFunction {
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
    return batch.slice(batch.getRowCount() - 1, 1);
  }
}
"""


@pytest.mark.parametrize("function", ["def f(df: pd.DataFrame): return df.tail(1)", JAVA], ids=len)
def test_the_last_row_of_the_table_and_of_each_group(function):
    assert run(function, numbers(20_000), "--whole-table").split() == ["n", "20000"]
    Path("in.csv").write_text("k,n\n" + "".join(f"{n % 2},{n}\n" for n in range(20_000)))
    assert run(function, "in.csv", "--group-by", "k").split() == ["k,n", "0,19998", "1,19999"]


def test_errors_name_the_group_or_the_column():
    function = "def f(df): return df if df.n[0] < 2 else 1 // 0"
    assert "(in the group n=2)" in run(function, numbers(3), "--group-by", "n", exit_code=1)
    assert '"m"' in run(function, "in.csv", "--group-by", "m", exit_code=2)
