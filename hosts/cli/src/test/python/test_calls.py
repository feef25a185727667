"""Classes, parameters, async functions, and the flags for working on a function."""

import json
import os
import pstats
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from launcher import ROOT, UDF, command, finish, numbers, rows_of, run

SCALED = """
class f:
    def __init__(self, factor: int, label: str = "x"):
        print("made")
        self.factor = 1 // factor + factor
    def __call__(self, amount: int, offset: float = 0) -> float:
        udfdispatch.context().count("calls")
        return amount * self.factor + offset
    def close(self):
        print("closed")
"""
JAVA = """
public record F(int rows, java.time.DayOfWeek day) implements BatchFunction, AutoCloseable {
  public F { System.err.println("made " + day); }
  public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
    return batch.slice(0, rows);
  }
  public void close() { System.err.println("closed"); }
}
"""


def test_a_class_gets_its_parameters_and_columns():
    flags = ["--param", "factor=3", "--param", "offset=0.5", "--bind", "amount=n", "--keep-input"]
    result = finish(command(SCALED, numbers(2), *flags))
    assert result.stdout.split() == ["n,f", "1,3.5", "2,6.5"]
    assert (result.stderr.count("made"), result.stderr.count("closed")) == (1, 1)
    assert result.stderr.endswith("\ncalls: 2\n")


def test_loading_a_function_early_does_not_call_it():
    function = "def f(key, rows, word: str):\n  print(word)\n  return rows"
    flags = ["--param", "word=called", "--group-by", "n"]
    assert finish(command(function, numbers(2), *flags)).stderr.count("called") == 2
    function = "def f(batches, word: str):\n  print(word)\n  yield from batches"
    assert finish(command(function, "in.csv", *flags[:2])).stderr.count("called") == 1


def test_a_java_constructor_gets_its_parameters():
    result = finish(command(JAVA, numbers(3), "--param", "rows=2", "--param", "day=monday"))
    assert result.stdout.split() == ["n", "1", "2"]
    assert (result.stderr.count("made MONDAY"), result.stderr.count("closed")) == (1, 1)


@pytest.mark.parametrize(
    ("function", "parameter", "words"),
    [
        (SCALED, "factr=3", ['no parameter "factr"', "line 4", "def __init__(self, factor"]),
        (SCALED, "factor=1.5", ["takes int, which '1.5' is not", "def __init__(self, factor"]),
        (SCALED, "label=y", ["--param factor=VALUE"]),
        (SCALED, "factor=0", ["cannot be constructed", "self.factor = 1 // factor"]),
        (JAVA, "rows=2", ["F(int rows, DayOfWeek day)"]),
    ],
    ids=["unknown", "misfit", "missing", "constructor", "java"],
)
def test_a_wrong_parameter_is_refused_before_any_row_is_read(function, parameter, words):
    arguments = command(function, "-", "--param", parameter)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # Stdin stays open, so a run that read the table would never end.
    with subprocess.Popen(arguments, **pipes) as process:
        assert process.wait(120) == 2
        error = process.stderr.read()
    assert [word for word in words if word not in error] == [], error


def test_an_imported_class_is_constructed_before_any_row_is_read():
    Path("models.py").write_text(SCALED.replace("factor: int", "factor: int = 0"))
    arguments = command("from models import f", "-")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(120) == 2
        assert b"self.factor = 1 // factor" in process.stderr.read()


def test_a_plain_java_class_is_constructed_once_on_the_thread_that_calls_it():
    function = """
    public class F implements BatchFunction {
      final Thread maker = Thread.currentThread();
      public F() { System.err.println("made"); }
      public VectorSchemaRoot apply(VectorSchemaRoot batch, FunctionContext context) {
        return maker == Thread.currentThread() ? batch : null;
      }
    }
    """
    assert finish(command(function, numbers(1))).stderr.count("made") == 1


def test_a_constructor_has_the_load_time_out_and_not_that_of_a_batch():
    function = (
        "class f:\n  def __init__(self): time.sleep(2)\n  def __call__(self, n: int): return n"
    )
    assert run(function, numbers(1), "--timeout", "1s").split() == ["f", "1"]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_row_function_may_return_the_same_list_again(kind):
    function = f"seen = [0]\n{kind} f(n: int):\n  seen[0] = n\n  return seen"
    assert run(function, numbers(2)).split() == ["f", "[1]", "[2]"]


def test_a_column_replaces_its_own_input_only_with_keep():
    function, flags = "def f(n: int): return -n", ["--output", "./in.csv"]
    assert "--keep-input" in run(function, numbers(1), *flags, exit_code=2)
    run(function, "in.csv", *flags, "--keep-input", "--returns", "minus double")
    assert Path("in.csv").read_text() == "n,minus\n1,-1.0\n"


def test_a_failure_to_close_fails_the_run():
    function = "class f:\n  def __call__(self, n: int): return n\n  def close(self): 1 // 0"
    assert "ZeroDivisionError" in run(function, numbers(1), "--output", "out.csv", exit_code=1)
    assert not Path("out.csv").exists()


@pytest.fixture
def service():
    """Answers 429 above 100 calls a second, and 404 for the address "13"."""
    times, lock = [], threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with lock:
                times.append(time.monotonic())
                is_too_fast = len(times) > 100 and times[-1] - times[-101] < 1
            address = self.path.rpartition("=")[2]
            server.refusals += is_too_fast
            self.send_response(429 if is_too_fast else 404 if address == "13" else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"place": f"place {address}"}).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 512
        refusals = 0

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_the_api_example_keeps_its_rate_across_workers_and_loses_no_row(service):
    url = f"url=http://127.0.0.1:{service.server_port}"
    flags = ["--param", url, "--bind", "address=n", "--keep-input", "--parallel", "2"]
    flags += ["--type", "n=text", "--rejects", "bad.csv", "--output", "out.csv"]
    finish([UDF, "run", ROOT / "examples/geocode.py", "--input", numbers(400), *flags])
    places = [row["geocode"] for row in rows_of("out.csv")]
    assert places == [f"place {n}" for n in range(1, 401) if n != 13]
    assert [(row["n"], "404" in row["udf_error"]) for row in rows_of("bad.csv")] == [("13", True)]
    # A pause of the server lets calls pile up. Without a shared rate, half would be refused.
    assert service.refusals < 100


def test_the_model_example_predicts_each_row():
    trips = ROOT / "examples/trips.csv"
    flags = ["--param", f"history={trips}", "--keep-input", "--output", "out.csv"]
    flags += ["--python", os.environ["VIRTUAL_ENV"]]
    finish([UDF, "run", ROOT / "examples/fares.py", "--input", trips, *flags])
    rows = sorted(rows_of("out.csv"), key=lambda row: float(row["distance"]))
    assert 0 < float(rows[1]["ExpectedFare"]) < float(rows[-1]["ExpectedFare"])


def test_a_header_selects_the_environment(tmp_path):
    Path("f.py").write_text(
        '# /// script\n# dependencies = [\n#   "greeting>=1",  # Why not.\n# ]\n# ///\n'
        "def f(n: int): return n\n"
    )
    # The sandbox builds no environment, so its refusal shows that the header was followed.
    arguments = [UDF, "run", "f.py", "--input", numbers(1), "--dispatcher", "sandbox"]
    error = finish(arguments, 2, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)}).stderr
    assert "a script's header" in error
    (saved,) = tmp_path.glob("udf-dispatch/python/header-*.txt")
    assert saved.read_text() == "greeting>=1\n"


def test_the_debugger_stops_at_a_breakpoint_and_at_an_error():
    function = """
    def f(n: int):
        twice = 2 * n
        if n == 1:
            breakpoint()
        return 1 // (n - 2)
    """
    commands = "p twice + 40\nc\np twice + 400\nc\n"
    log = finish(command(function, numbers(3), "--debug"), 1, input=commands).stderr
    assert log.index("(Pdb) 42") < log.index("ZeroDivisionError") < log.index("(Pdb) 404")


def test_quitting_the_debugger_ends_the_run_without_a_warning():
    arguments = command("def f(n: int): breakpoint()", numbers(1), "--debug")
    log = finish(arguments, 1, input="q\n").stderr
    assert "BdbQuit" in log
    assert "warning" not in log.lower()


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_profile_has_the_functions_own_calls(kind):
    function = f"def helper(n): return n\n{kind} f(n: int): return helper(n)"
    run(function, numbers(500), "--profile", "f.pstats")
    calls = {key[2]: value[1] for key, value in pstats.Stats("f.pstats").stats.items()}
    assert (calls["f"], calls["helper"]) == (500, 500)
    assert "_answer" not in calls
