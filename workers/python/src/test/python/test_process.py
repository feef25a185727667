"""The worker as a process: its start, its output, its surroundings and its end."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import grpc
import pyarrow as pa
import pytest

from engine import LAUNCHER, NUMBERS, PATIENCE, Worker, data, eventually, init


def launch(*arguments, python=sys.executable):
    command = [python, LAUNCHER, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "--id is missing"),
        (["--id", "a", "--connection"], "--connection needs a value"),
        (["--id", "a", "--id", "b"], "--id is given twice"),
        (["--port", "1"], "unknown flag --port"),
        (["--id", "a", "--connection", "70000"], "not between 1 and 65535"),
        (["--id", "a", "--connection", "/" + "x" * 150], "151 bytes"),
        (["--id", "a", "--connection", "."], "exists already"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, words):
    result = launch(*arguments)
    assert result.returncode == 2
    assert words in result.stderr


def test_verify_names_each_missing_module():
    assert launch("--verify", "json").returncode == 0
    result = launch("--verify", "absent_one", "json", "absent.two")
    assert result.returncode == 1
    assert f"{sys.executable} lacks absent_one, absent.two." in result.stderr


def test_an_interpreter_without_pyarrow_is_named_in_one_line(tmp_path):
    venv.create(tmp_path, symlinks=True)
    python = tmp_path / "bin/python"
    started = launch("--id", "a", "--connection", "unused", python=python)
    assert started.returncode == 1
    (line,) = started.stderr.splitlines()
    assert f"{python} lacks pyarrow, grpc (package grpcio), google.protobuf" in line
    assert launch("--verify", python=python).stderr == started.stderr


@pytest.fixture
def own_port():
    """A free TCP port that the system gives to nobody, claimed as the Java tests' Ports does."""
    for port in range(24_000, 26_000):
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind(("127.0.0.1", port))
                socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                continue
            yield port
            return
    raise OSError("The ports from 24000 to 25999 are all in use.")


def test_tcp_is_on_loopback_only_and_needs_the_token(own_port):
    port = str(own_port)
    with socket.create_server(("127.0.0.1", own_port)):
        refused = launch("--id", "a", "--connection", port)
        assert (refused.returncode, "cannot listen on " + port in refused.stderr) == (1, True)
    with Worker(port, env={**os.environ, "UDF_DISPATCH_TOKEN": "sesame"}) as worker:
        for header in ([], [("authorization", "Bearer sesam")]):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                worker.heartbeat(metadata=header)
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                worker.call(init("print('ran')"), metadata=header).accepted()
        worker.call(init(), metadata=[("authorization", "Bearer sesame")]).accepted()
        assert worker.output == ""
        if sys.platform == "linux":
            # All of 127/8 is loopback here, so this bind fails only beside a wildcard listener.
            socket.create_server(("127.0.0.2", own_port)).close()


def test_all_output_reaches_the_log_at_once(worker):
    source = """
    import ctypes
    print("at import")
    def f(batch):
        print("in the function", end="")
        os.write(1, b"on descriptor 1")
        ctypes.CDLL(None).puts(b"through stdio")
        return batch
    """
    assert worker.run(source, NUMBERS).batches == [NUMBERS]
    assert "at import\nin the functionon descriptor 1through stdio\n" in worker.output


@pytest.mark.parametrize("environment", [{}, {"LC_ALL": "C"}], ids=["unset", "C"])
def test_accents_need_no_locale(request, environment):
    # Short enough for a socket, which pytest's own folders may not be.
    temporary = tempfile.TemporaryDirectory(prefix="é", dir="/tmp")
    request.addfinalizer(temporary.cleanup)
    folder = Path(temporary.name)
    (folder / "crème.py").write_text("WORD = 'brûlée'", encoding="utf-8")
    source = "import crème\ndef f(s: str): print(s); return s + crème.WORD"
    conf = {"udfdispatch.python.file": str(folder / "ç.py")}
    with Worker("é %41?#", cwd=folder, env=environment) as worker:
        assert worker.run(source, pa.record_batch({"s": ["ñ"]}), conf=conf).values == ["ñbrûlée"]
        assert worker.output == "ñ\n"


def test_the_working_directory_shadows_nothing_and_pandas_waits_until_needed(tmp_path):
    for name in ("pyarrow", "grpc", "typing", "udfdispatch"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    source = "def f(batch): print('pandas' in sys.modules); return batch"
    with Worker(cwd=tmp_path, env={**os.environ, "PYTHONPATH": "."}) as worker:
        for batches in ([], [NUMBERS, NUMBERS]):
            worker.run(source, *batches, schema=NUMBERS.schema)
        assert worker.output == "False\n" * 3


@pytest.mark.parametrize(
    ("hint", "conf"), [("int", {}), ("pa.RecordBatch", {"udfdispatch.has-timeout": "true"})]
)
def test_pyarrows_slow_imports_are_part_of_loading(hint, conf):
    source = f"""
    def f(n: {hint}):
        print(all(name in sys.modules for name in ("pandas", "pyarrow.compute")))
        return n
    """
    with Worker() as worker:
        worker.run(source, pa.record_batch({"n": [1]}), conf=conf)
        assert worker.output == "True\n"


def test_a_function_in_native_code_on_the_main_thread_still_shows_its_stack():
    source = """
    import ctypes
    def f(batch):
        print("busy")
        ctypes.CDLL(None).system(b"sleep 5")
    """
    with Worker() as worker:
        worker.call(init(source)).accepted().send(data(NUMBERS))
        eventually(lambda: "busy" in worker.output)
        eventually(lambda: worker.process.send_signal(signal.SIGURG) or "sleep" in worker.output)
        assert "udf_worker" not in worker.output


@pytest.mark.parametrize("pool", ["multiprocessing.Pool", "concurrent.futures.ProcessPoolExecutor"])
def test_a_function_can_hand_its_helpers_to_a_process_pool(worker, pool):
    source = f"""
    import concurrent.futures, multiprocessing
    def _square(n): return n * n
    def f(n: pa.Array):
        with {pool}(2) as pool:
            return list(pool.map(_square, n.to_pylist()))
    """
    assert worker.run(source, NUMBERS).values == [1, 4, 9]


def test_sigterm_ends_a_function_that_holds_the_interpreter():
    with Worker() as worker:
        source = "def f(batch): print('busy'); sum(range(1 << 60))"
        call = worker.call(init(source)).accepted().send(data(NUMBERS))
        eventually(lambda: "busy" in worker.output)
        worker.process.terminate()
        assert worker.process.wait(PATIENCE) == -signal.SIGTERM
        with pytest.raises(grpc.RpcError):
            call.expect("data")


def test_a_segfault_shows_the_python_frame(tmp_path):
    source = "import ctypes\ndef reckless(batch):\n    ctypes.string_at(0)"
    with Worker(cwd=tmp_path) as worker:
        with pytest.raises(grpc.RpcError):
            worker.run(source, NUMBERS, udf={"name": "crash.py"})
        assert worker.process.wait(PATIENCE) == -signal.SIGSEGV
        tail = "\n".join(worker.output.splitlines()[-50:])
        assert "Segmentation fault" in tail
        assert '"crash.py", line 4 in reckless' in tail
