"""Rows that fail, with and without --rejects."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from launcher import command, finish, numbers, rows_of, run

REJECTS = ["--rejects", "bad.csv"]


def rejected():
    return [int(row["udf_row"]) for row in rows_of("bad.csv")]


def test_exactly_the_rows_that_raise_crash_or_hang_are_rejected():
    raising, crashing, hanging = range(7, 10**6, 10**4), [1, 500_000, 500_001], [9, 77_777, 10**6]
    function = f"""
    import ctypes
    def f(n: int) -> int:
        if n % 10_000 == 7:
            raise ValueError(f"no {{n}}")
        if n in {crashing}:
            ctypes.string_at(0)
        if n in {hanging}:
            time.sleep(600)
        return 2 * n
    """
    flags = ["--output", "out.parquet", "--keep-input", "--timeout", "1s", *REJECTS]
    summary = finish(command(function, numbers(10**6), *flags)).stderr
    bad = sorted([*raising, *crashing, *hanging])
    assert rejected() == bad == [int(row["n"]) for row in rows_of("bad.csv")]
    reasons = {int(row["n"]): row["udf_error"] for row in rows_of("bad.csv")}
    assert reasons[7] == "ValueError: no 7"
    assert all("SIGSEGV" in reasons[n] for n in crashing)
    assert all("1 s" in reasons[n] for n in hanging)
    good = sorted(set(range(1, 10**6 + 1)) - set(bad))
    assert pq.read_table("out.parquet").to_pydict() == {"n": good, "f": [2 * n for n in good]}
    assert "106 rows rejected, in bad.csv" in summary


FRAME = """
def f(df: pd.DataFrame):
    assert not (df.n % 4000 == 0).any(), "a multiple"
    return df[df.n % 2 == 0]
"""
JAVA = """
public class F implements BatchFunction {
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
    for (int row = 0; row < batch.getRowCount(); row++) {
      if ((Long) batch.getVector(0).getObject(row) % 4000 == 0) throw new Error("a multiple");
    }
    return batch;
  }
}
"""


@pytest.mark.parametrize(
    ("function", "step", "flags"),
    [(FRAME, 2, ["--parallel", "2"]), (FRAME, 2, ["--dispatcher", "process"]), (JAVA, 1, [])],
    ids=["parallel", "process", "java"],
)
def test_a_row_is_found_in_a_batch(function, step, flags):
    lines = run(function, numbers(20_000), *REJECTS, *flags).split()
    assert lines[1:] == [str(n) for n in range(step, 20_000, step) if n % 4000]
    assert rejected() == [4000, 8000, 12_000, 16_000, 20_000]
    assert all(row["udf_error"].endswith("Error: a multiple") for row in rows_of("bad.csv"))


def test_a_class_is_constructed_and_closed_once_however_many_sessions_fail():
    function = """
    class f:
        def __init__(self): print("made")
        def __call__(self, n: pd.Series) -> pd.Series: return n.map(lambda n: 1 // (n % 10))
        def close(self): print("closed")
    """
    log = finish(command(function, numbers(35), *REJECTS)).stderr
    assert (log.count("made"), log.count("closed"), rejected()) == (1, 1, [10, 20, 30])


def test_a_failure_to_close_counts_when_the_last_row_is_rejected():
    function = """
    class f:
        def __call__(self, n: pd.Series) -> pd.Series: return n.map(lambda n: 1 // (n - 3))
        def close(self): raise OSError("flush failed")
    """
    assert "flush failed" in run(function, numbers(3), *REJECTS, exit_code=1)


def test_an_async_row_that_blocks_the_loop_takes_no_other_with_it():
    function = "async def f(n: int): return time.sleep(600 * (n == 2)) or n"
    assert run(function, numbers(4), "--timeout", "1s", *REJECTS).split() == ["f", "1", "3", "4"]
    assert rejected() == [2]


def test_a_row_that_raises_makes_no_other_run_again():
    function = """
    async def f(n: int) -> float:
        udfdispatch.context().count("calls")
        return 1 / (n % 10)
    """
    assert "\ncalls: 35" in finish(command(function, numbers(35), *REJECTS)).stderr
    assert rejected() == [10, 20, 30]


def test_batches_that_are_only_slow_get_smaller():
    function = "def f(n: int): return time.sleep(0.01) or n"
    assert len(run(function, numbers(300), "--timeout", "1s", *REJECTS).split()) == 301
    assert Path("bad.csv").read_text() == "n,udf_row,udf_error\n"


@pytest.mark.parametrize(
    ("name", "text", "bad"),
    [
        ("in.csv", "n,s\n1,a\n2\n0,b\n4,c,d\n5,e\n", {2: "2", 4: "4,c,d"}),
        ("in.csv", 'n,s\r\n1,"a\r\nb"\r\n2,"x"y\r\n0,b\r\n4,"c\r\n5,e', {2: '2,"x"y', 4: '4,"c'}),
        ("in.csv", 'n,s\n1,"a\\"b"\n2\n0,b\n4\n5,"\\",x"\n', {2: "2", 4: "4"}),
        ("in.jsonl", '{"n":1}\n{"n":"x",\n{"n":0}\n\n[4]\n{"n":5}\n', {2: '{"n":"x",', 4: "[4]"}),
    ],
    ids=["widths", "quotes", "spark", "json"],
)
def test_malformed_lines_are_rejected_with_their_text(name, text, bad):
    Path(name).write_bytes(text.encode())
    run("def f(n: int): return 10 // n", name, "--keep-input", "--output", "out.parquet", *REJECTS)
    result = pq.read_table("out.parquet").to_pydict()
    assert (result["n"], result["f"]) == ([1, 5], [10, 2])
    assert result.get("s", ["a"])[0] in ("a", "a\r\nb", 'a"b')
    reasons = {int(row["udf_row"]): row["udf_error"] for row in rows_of("bad.csv")}
    assert list(reasons) == [2, 3, 4]
    assert reasons[3].startswith("ZeroDivisionError")
    assert all(reasons[row].endswith(f": {line}") for row, line in bad.items())


def test_a_value_that_does_not_fit_its_type_is_rejected():
    Path("in.csv").write_text("n\n2\noops\nNA\n4\n")
    lines = run("def f(batch): return batch", "in.csv", "--type", "n=bigint", *REJECTS).split()
    assert (lines, rejected()) == (["n", "2", '""', "4"], [2])


def test_rejects_keep_their_types_and_can_be_run_again():
    frame = pd.DataFrame({"n": [1, 0], "size": pd.Categorical(["s", "m"]), "tags": [["a"], ["b"]]})
    frame.to_parquet("in.parquet")
    run("def f(n: int): return 1 // n", "in.parquet", "--rejects", "1.parquet")
    run("def f(n: int): return 1 // n", "1.parquet", "--rejects", "2.parquet")
    (row,) = pq.read_table("2.parquet").to_pylist()
    assert list(row.values())[:4] == [0, "m", ["b"], 1]


def test_the_run_fails_beyond_the_limit_and_writes_nothing():
    flags = ["--output", "out.csv", "--max-rejects", "2", *REJECTS]
    error = run("def f(n: int): return 1 // (n % 3)", numbers(9), *flags, exit_code=1)
    assert "More than 2 rows failed" in error
    assert "row 3: ZeroDivisionError" in error
    assert sorted(path.name for path in Path().iterdir()) == ["f.py", "in.csv"]


@pytest.mark.parametrize(
    ("function", "flags", "cause"),
    [
        ("def f(batches): yield from batches", REJECTS, "an iterator"),
        ("def f(df): return df", [*REJECTS, "--group-by", "n"], "would change a group"),
        ("def f(df): return df", ["--rejects", "in.csv"], "would replace the input"),
        ("def f(missing: int, other: int): ...", REJECTS, "no input column for missing"),
    ],
)
def test_what_no_row_causes_is_refused(function, flags, cause):
    assert cause in run(function, numbers(3), *flags, exit_code=2)


@pytest.mark.parametrize(
    ("function", "flags", "place"),
    [
        ("def f(n: int): return 1 // (n - 9000)", ["--parallel", "2"], "(in row 9,000: n=9000)"),
        ("async def f(n: int): return 1 // (n - 9000)", [], "(in row 9,000: n=9000)"),
        (FRAME, [], "(in rows 1 to 8,192)"),
        (JAVA, ["--batch-rows", "3000"], "(in rows 3,001 to 6,000)"),
        ("def f(n: int): return os.abort()", [], "Rows 1 to 8,192 were the first"),
    ],
    ids=["row", "async", "frame", "java", "crash"],
)
def test_without_the_flag_the_error_names_the_row(function, flags, place):
    assert place in run(function, numbers(10_000), *flags, exit_code=1)
