"""A function ends with its session, as a program does, or else its worker asks to be retired."""

import gzip
import os
import subprocess
import sys
import textwrap
import zipfile

import cloudpickle
import pytest

from engine import FINISH, IDENTITY, NUMBERS, RETIRE, SessionError, Worker, data, init


@pytest.fixture
def own_worker(tmp_path):
    """Imports `library` from its working folder's `installed`."""
    (tmp_path / "installed").mkdir()
    with Worker(cwd=tmp_path, env={**os.environ, "PYTHONPATH": f"{tmp_path}/installed"}) as started:
        yield started


def run(worker, setup, body="pass", **options):
    source = f"{textwrap.dedent(setup)}\ndef f(batch):\n    {body}\n    return batch"
    return worker.run(source, NUMBERS, udf={"name": "f"}, **options).metrics.get(RETIRE)


def ask(worker, expression, setup=""):
    return worker.run(f"{setup}\ndef f(n: int): return {expression}", NUMBERS).values[0]


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("OUT = open(PATH, 'w')", "OUT.write('kept')"),
        ("class Sink: out = open(PATH, 'w')", "Sink.out.write('kept')"),
        ("", "cycle = [open(PATH, 'w')]; cycle.append(cycle); cycle[0].write('kept')"),
        ("import atexit; atexit.register(lambda: open(PATH, 'w').write('kept'))", "pass"),
        (
            """
            OUT = open(PATH, 'w')
            class Last:
                def __del__(self): OUT.write(word())
            LAST = Last()
            def word(): return 'kept'
            """,
            "pass",
        ),
        (
            "import logging; logging.basicConfig(filename=PATH, format='%(message)s')",
            "logging.error('kept')",
        ),
        (
            "import threading\ndef late(): time.sleep(0.2); open(PATH, 'w').write('kept')",
            "threading.Thread(target=late).start()",
        ),
        (
            "from concurrent.futures import ThreadPoolExecutor\n"
            "POOL, OUT = ThreadPoolExecutor(1), open(PATH, 'w')",
            "POOL.submit(time.sleep, 0.2); POOL.submit(OUT.write, 'kept')",
        ),
        (
            "import multiprocessing\ndef late(): time.sleep(0.2); open(PATH, 'w').write('kept')",
            "multiprocessing.Process(target=late).start()",
        ),
        (
            "import subprocess as s; CAT = s.Popen(['sh', '-c', f'cat >{PATH}'], stdin=s.PIPE)",
            "CAT.stdin.write(b'kept')",
        ),
        ("sys.stdout = open(PATH, 'w')", "print('kept')"),
        ("import subprocess", "subprocess.Popen(f'sleep 1; echo kept >{PATH}', shell=True)"),
        (
            """
            import logging.config
            file = {'class': 'logging.FileHandler', 'filename': PATH}
            logging.config.dictConfig(
                {'version': 1, 'handlers': {'file': file}, 'root': {'handlers': ['file']}}
            )
            """,
            "logging.getLogger('shop.orders').error('kept')",
        ),
        (
            "import weakref\nclass Sink: ...\nSINK, ROWS = Sink(), []\n"
            "weakref.finalize(SINK, lambda: open(PATH, 'w').writelines(ROWS))",
            "ROWS.append('kept')",
        ),
    ],
)
def test_a_file_is_complete_when_the_session_ends(worker, tmp_path, setup, body):
    for path in (tmp_path / "first", tmp_path / "second"):
        assert run(worker, f"PATH = {str(path)!r}\n{textwrap.dedent(setup)}", body) is None
        assert path.read_text().strip() == "kept"


def test_archives_get_their_last_bytes_in_the_functions_own_folder(worker, tmp_path):
    setup = f"""
    import gzip, zipfile
    os.chdir({str(tmp_path)!r})
    TEXT, ZIP = gzip.open("a.gz", "wt"), zipfile.ZipFile(open("a.zip", "wb"), "w")
    """
    assert run(worker, setup, "TEXT.write('kept'); ZIP.writestr('a', 'kept')") is None
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == b"kept"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.read("a") == b"kept"


def test_a_function_that_fails_is_ended_too(worker, tmp_path):
    with pytest.raises(SessionError, match="ZeroDivisionError"):
        run(worker, f"OUT = open({str(tmp_path / 'log')!r}, 'w')", "OUT.write('kept'); 1 / 0")
    assert (tmp_path / "log").read_text() == "kept"


@pytest.mark.parametrize("file", ["'big'", "os.open('big', os.O_CREAT | os.O_WRONLY)"])
@pytest.mark.parametrize("others", [0, 1])
def test_a_file_that_cannot_be_written_fails_the_session(own_worker, file, others):
    running = [own_worker.call(init()).accepted() for _ in range(others)]
    source = f"""
    import resource
    OUT = open({file}, "w")
    def f(batch):
        OUT.write("x" * 2000)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        return batch
    """
    call = own_worker.call(init(source)).accepted().send(data(NUMBERS), FINISH)
    call.expect("data")
    assert "File too large" in call.ends_with("finish").error.user.message
    for other in running:
        other.send(FINISH).ends_with("finish")


def test_an_installed_modules_file_is_complete_when_the_worker_ends(own_worker, tmp_path):
    (tmp_path / "installed/library.py").write_text("OUT = open('log', 'w')")
    for _ in range(2):
        assert run(own_worker, "import library", "library.OUT.write('x')") is None
    own_worker.manage(shutdown={})
    own_worker.process.wait(60)
    assert (tmp_path / "log").read_text() == "xx"


def test_exit_handlers_run_newest_first_and_past_an_error(own_worker):
    setup = """
    import atexit
    def unwanted(): print("unwanted")
    atexit.register(print, "last")
    atexit.register(unwanted)
    atexit.register(lambda: 1 / 0)
    atexit.register(lambda: print(udfdispatch.context().timezone))
    atexit.unregister(unwanted)
    """
    assert run(own_worker, setup) is None
    lines = own_worker.output.splitlines()
    assert (lines[0], lines[-2:]) == ("UTC", ["ZeroDivisionError: division by zero", "last"])


def test_a_temporary_folder_goes_in_every_session(worker, tmp_path):
    setup = f"import tempfile; FOLDER = tempfile.TemporaryDirectory(dir={str(tmp_path)!r})"
    for _ in range(2):
        assert run(worker, setup) is None
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "holder",
    [
        "WEIGHTS = weights()",
        "class Model:\n    weights = weights()\n    def run(self): ...\nHINT = typing.List[Model]",
        "import contextvars; V = contextvars.ContextVar('v'); V.set(weights())",
        "import threading; LOCAL = threading.local(); LOCAL.weights = weights(), weights",
    ],
)
def test_memory_stays_flat(own_worker, holder):
    setup = f"def weights(): return pa.allocate_buffer(100 << 20)\n{holder}"
    for _ in range(5):
        assert run(own_worker, setup) is None
        assert int(own_worker.heartbeat()["arrow_bytes"]) < 1 << 20


def test_a_pickled_functions_memory_is_freed(own_worker):
    def f(batch):
        import pyarrow

        f.weights = pyarrow.allocate_buffer(100 << 20)
        return batch

    own_worker.run(cloudpickle.dumps(f), NUMBERS, udf={"format": "python-cloudpickle"})
    assert int(own_worker.heartbeat()["arrow_bytes"]) < 1 << 20


@pytest.mark.parametrize(
    "pool",
    [
        "multiprocessing.Pool",
        "multiprocessing.pool.ThreadPool",
        "concurrent.futures.ProcessPoolExecutor",
        "concurrent.futures.ThreadPoolExecutor",
    ],
)
def test_a_pool_ends_with_its_function(own_worker, pool):
    setup = f"import concurrent.futures, multiprocessing.pool\nPOOL = {pool}(2)"
    for _ in range(3):
        assert run(own_worker, setup, "assert list(POOL.map(abs, [-1])) == [1]") is None
    others = "[t.name for t in threading.enumerate() if 'udf-' not in t.name]"
    # One of these is the main thread, and the other gRPC's.
    assert len(ask(own_worker, others, "import threading")) == 2
    assert ask(own_worker, "len(m.active_children())", "import multiprocessing as m") == 0


def test_a_pool_ends_though_its_own_thread_is_the_last_to_refer_to_it(own_worker):
    setup = """
        import itertools, multiprocessing, time
        POOL = multiprocessing.Pool(2)
        class Lingering(list):
            def __iter__(self):
                return itertools.chain([-1], filter(None, map(time.sleep, [0.2])))
        """
    assert run(own_worker, setup, "assert POOL.map(abs, Lingering([-1])) == [1]") is None


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        (
            "import threading as t; t.Thread(None, time.sleep, 'nap', [99], daemon=True).start()",
            'left the thread "nap"',
        ),
        ("os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '60')", "left a child process"),
        ("import json; json.dumps = lambda _: ''", "still uses the code of <function>"),
        ("sys.stdout.close()", "the standard streams"),
        ("os.dup2(os.open(os.devnull, os.O_WRONLY), 1)", "the standard streams"),
        ("import library; library.SINKS = [open('log', 'a')]", "still writes to log"),
        ("import library; library.connect()", "still holds a closed Client"),
        ("import library; library.pool().submit(int)", "left the thread"),
        ("import library; library.processes().submit(int)", "left the thread"),
        ("import library; library.forks()", "still holds a closed Pool"),
        ("import library; library.configure()", "a library has changed an environment variable"),
        ("import library; library.log()", "a library has changed the loggers"),
        ("os.environ['BY'] = 'function'; import library", "both the function and a library"),
        ("sys.path.insert(0, 'project'); import library", "imported the function's settings"),
    ],
)
def test_a_worker_that_cannot_be_restored_asks_to_be_retired(own_worker, tmp_path, setup, reason):
    (tmp_path / "installed/library.py").write_text(
        "import atexit, concurrent.futures, contextlib, functools, logging, multiprocessing, os\n"
        "with contextlib.suppress(ImportError): from settings import RATE\n"
        "os.environ['BY'] = os.getenv('BY', '') + ':library'\n"
        "pool = functools.cache(concurrent.futures.ThreadPoolExecutor)\n"
        "processes = functools.cache(concurrent.futures.ProcessPoolExecutor)\n"
        "forks = functools.cache(multiprocessing.Pool)\n"
        "def configure(): os.environ['RATE'] = '7'\n"
        "def log(): logging.basicConfig()\n"
        "class Client:\n    def __init__(self): atexit.register(self.close)\n"
        "    def close(self): pass\n"
        "connect = functools.cache(Client)\n"
    )
    (tmp_path / "project").mkdir()
    (tmp_path / "project/settings.py").write_text("RATE = 1")
    assert reason in run(own_worker, setup)
    # It says so again, in case the engine has sent it more meanwhile.
    assert reason in run(own_worker, "")
    assert "still runs" not in own_worker.output


def test_files_are_closed_even_if_a_thread_still_holds_the_function(own_worker, tmp_path):
    setup = """
    import gzip, threading
    OUT = gzip.open("a.gz", "wt")
    def poll():
        while True: time.sleep(0.01)
    threading.Thread(target=poll, daemon=True).start()
    """
    assert "still uses the code" in run(own_worker, setup, "OUT.write('kept')")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == b"kept"
    assert own_worker.output == ""


def test_a_program_that_is_fed_is_waited_for_and_an_endless_one_is_named(own_worker, tmp_path):
    setup = """
    from subprocess import PIPE, Popen
    SLOW, ENDLESS = Popen("sleep 11; cat >log", shell=True, stdin=PIPE), Popen(["sleep", "600"])
    """
    assert "left a child process" in run(own_worker, setup, "SLOW.stdin.write(b'kept')")
    assert (tmp_path / "log").read_text() == "kept"
    waits, cuts_short = own_worker.output.splitlines()
    assert "now waits for the program" in waits
    assert "still runs after 10 s" in cuts_short


def test_what_an_installed_module_starts_on_import_stays(own_worker, tmp_path):
    (tmp_path / "installed/library.py").write_text(
        "import atexit, multiprocessing.pool\n"
        "POOL = multiprocessing.Pool(1)\n"
        "atexit.register(POOL.terminate)\n"
    )
    for _ in range(2):
        assert run(own_worker, "import library", "assert library.POOL.apply(abs, [-1])") is None


def test_an_installed_modules_executor_finishes_the_functions_tasks_and_stays(own_worker, tmp_path):
    (tmp_path / "installed/library.py").write_text(
        "import concurrent.futures\nPOOL = concurrent.futures.ThreadPoolExecutor(1)"
    )
    setup = "import library\ndef late(): time.sleep(0.1); open('log', 'a').write('x')"
    for expected in ("x", "xx"):
        assert run(own_worker, setup, "library.POOL.submit(late)") is None
        assert (tmp_path / "log").read_text() == expected


def test_a_function_that_ends_beside_another_ends_only_its_own_things(own_worker, tmp_path):
    source = """
    import atexit, concurrent.futures
    NAME = udfdispatch.context().conf["name"]
    OUT, POOL = open(NAME, "w"), concurrent.futures.ThreadPoolExecutor(1)
    atexit.register(OUT.write, " end")
    def f(batch):
        POOL.submit(OUT.write, NAME).result()
        return batch
    """
    other = own_worker.call(init(source, conf={"name": "a"})).accepted().send(data(NUMBERS))
    other.expect("data")
    assert RETIRE not in own_worker.run(source, NUMBERS, conf={"name": "b"}).metrics
    assert (tmp_path / "b").read_text() == "b end"
    other.send(data(NUMBERS), FINISH).expect("data")
    assert RETIRE not in other.ends_with("finish").metrics
    assert (tmp_path / "a").read_text() == "aa end"


def test_a_function_that_ends_beside_another_leaves_that_ones_files_alone(own_worker, tmp_path):
    source = "OUT = open('other', 'w')\nOUT.write('kept')\n" + IDENTITY
    other = own_worker.call(init(source)).accepted()
    assert run(own_worker, "OUT = open('own', 'w')", "OUT.write('kept')") is None
    # A flush in the middle of the other's write would corrupt a compressed file.
    assert [(tmp_path / name).read_text() for name in ("own", "other")] == ["kept", ""]
    other.send(FINISH).ends_with("finish")
    assert (tmp_path / "other").read_text() == "kept"


def test_a_change_that_cannot_be_undone_beside_another_function_retires(own_worker):
    other = own_worker.call(init(IDENTITY)).accepted()
    assert "sys.path was changed" in run(own_worker, "sys.path.append('/somewhere')")
    other.send(FINISH).ends_with("finish")


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_new_interpreter_can_import_the_functions_module(own_worker, tmp_path, method):
    (tmp_path / "helper.py").write_text("FACTOR = 3")
    source = f"""
    import concurrent.futures, multiprocessing, helper
    def _scale(n): return n * helper.FACTOR
    def f(n: pa.Array):
        context = multiprocessing.get_context({method!r})
        with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
            return list(pool.map(_scale, n.to_pylist()))
    """
    conf = {"udfdispatch.python.file": str(tmp_path / "f.py")}
    for _ in range(2):
        outcome = own_worker.run(source, NUMBERS, conf=conf)
        assert (outcome.values, outcome.metrics.get(RETIRE)) == ([3, 6, 9], None)


def test_macos_keeps_pythons_own_start_method():
    program = """
import multiprocessing, sys
from udfdispatch._worker.launch import process
sys.platform = "darwin"
default = multiprocessing.get_context("spawn")
vars(multiprocessing.context._default_context).update(_default_context=default)
process.prepare()
print(multiprocessing.get_start_method())
"""
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=variables) == b"spawn\n"
