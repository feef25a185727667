"""What passes from one session to the next in a warm worker, and what does not."""

import os

import pyarrow as pa
import pytest

from engine import CANCEL, IDENTITY, NUMBERS, RETIRE, Worker, eventually, init

IMPORTS = "import asyncio, decimal, io, logging, multiprocessing, signal, threading, warnings\n"


def ask(worker, expression, setup="", folder=None):
    source = f"{IMPORTS}{setup}\ndef f(n: int): return str({expression})"
    conf = {"udfdispatch.python.file": str(folder / "f.py")} if folder else {}
    outcome = worker.run(source, pa.record_batch({"n": [1]}), conf=conf, udf={"name": "f"})
    assert RETIRE not in outcome.metrics
    return outcome.values[0]


def write(folder, **modules):
    for name, text in modules.items():
        path = folder / f"{name.replace('__', '/', 1)}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


@pytest.mark.parametrize(
    ("change", "look"),
    [
        ("sys.path.append('/somewhere')", "sys.path"),
        ("sys.path = ['/somewhere', *sys.path]", "sys.path"),
        ("os.chdir('/')", "os.getcwd()"),
        ("sys.stdout = io.StringIO()", "type(sys.stdout)"),
        ("os.environ['TZ'] = 'JST-9'; time.tzset()", "(os.getenv('TZ'), time.localtime(0))"),
        ("del os.environ['PATH']", "os.getenv('PATH')"),
        ("os.environ['TMPDIR'] = '/var/tmp'", "__import__('tempfile').gettempdir()"),
        ("sys.argv = ['job']", "sys.argv"),
        ("logging.getLogger('left')", "'left' in logging.root.manager.loggerDict"),
        ("os.umask(0o123)", "(m := os.umask(0), os.umask(m))"),
        ("signal.signal(signal.SIGTERM, lambda *_: 0)", "signal.getsignal(signal.SIGTERM)"),
        ("signal.alarm(500)", "signal.getitimer(signal.ITIMER_REAL)[0] > 0"),
        ("logging.basicConfig(level=10, force=True)", "(logging.root, logging.root.handlers)"),
        ("warnings.simplefilter('error')", "warnings.filters[0][:3]"),
        ("decimal.getcontext().prec = 2", "decimal.Decimal(1) / 3"),
        ("import numpy; numpy.seterr(all='raise')", "__import__('numpy').geterr()"),
        ("multiprocessing.set_start_method('spawn')", "multiprocessing.get_start_method()"),
    ],
)
def test_a_functions_change_to_the_process_reaches_no_other(worker, change, look):
    before = ask(worker, look, "import numpy")
    for _ in range(2):
        assert ask(worker, look, change) != before
        assert ask(worker, look) == before


def test_each_session_has_a_new_module(worker):
    setup = "SESSIONS = globals().get('SESSIONS', 0) + 1"
    assert [ask(worker, "SESSIONS", setup) for _ in range(2)] == ["1", "1"]


def test_sessions_that_follow_each_other_run_on_the_main_thread(worker):
    on_main = "threading.current_thread() is threading.main_thread()"
    assert {ask(worker, on_main) for _ in range(200)} == {"True"}


def test_a_function_may_set_an_event_loop_and_close_it(worker):
    closing = "loop = asyncio.new_event_loop(); asyncio.set_event_loop(loop); loop.close()"
    look = """
def look():
    try:
        return asyncio.get_event_loop().is_closed()
    except RuntimeError:
        return sys.version_info < (3, 14)
"""
    assert ask(worker, "look()", look + closing) == "True"
    assert ask(worker, "look()", look) == "False"


def test_what_an_installed_module_sets_on_import_stays_on_every_thread(tmp_path):
    library = """
import contextvars, decimal, os, sys, numpy
decimal.getcontext().rounding = decimal.ROUND_HALF_UP
MODE = contextvars.ContextVar("mode", default="unset")
MODE.set("set")
numpy.seterr(divide="raise")
os.environ["BY_LIBRARY"] = "yes"
sys.path.append("/by/library")
def look():
    cents = decimal.Decimal("2.665").quantize(decimal.Decimal("0.01"))
    process = [name for name in [*os.environ, *sys.path] if name.lower().startswith(("by_", "/by"))]
    return " ".join([str(cents), MODE.get(), numpy.geterr()["divide"], *process])
"""
    expected = "2.67 set raise BY_LIBRARY /by/library"
    own_changes = (
        "os.environ['BY_FUNCTION'] = '1'; sys.path.append('/by/function')\n"
        "decimal.getcontext().prec = 2\nimport library"
    )
    with Worker(env={**os.environ, "PYTHONPATH": str(write(tmp_path, library=library))}) as worker:
        ask(worker, "0", own_changes)
        assert [ask(worker, "library.look()", "import library") for _ in range(3)] == [expected] * 3
        on_main_thread = worker.call(init(IDENTITY)).accepted()
        assert ask(worker, "library.look()", "import library") == expected
        on_main_thread.send(CANCEL).ends_with("cancel")


@pytest.mark.parametrize(
    "importing",
    [
        "sys.path.append(os.path.dirname(__file__)); import rates",
        "sys.path.insert(0, os.path.dirname(__file__) + '/lib'); import rates",
        "import importlib.util as u\n"
        "if 'rates' not in sys.modules:\n"
        "    spec = u.spec_from_file_location('rates', os.path.dirname(__file__) + '/rates.py')\n"
        "    sys.modules['rates'] = u.module_from_spec(spec)\n"
        "    spec.loader.exec_module(sys.modules['rates'])\n"
        "import rates",
        "rates = sys.modules.setdefault('rates', type(sys)('rates'))\n"
        "exec(open(os.path.dirname(__file__) + '/rates.py').read(), vars(rates))",
    ],
    ids=["own folder", "another folder", "by hand", "without a file"],
)
def test_a_function_gets_its_own_projects_module_and_sees_edits(worker, tmp_path, importing):
    a = write(tmp_path / "a", rates="NAME = 'a'", lib__rates="NAME = 'a'")
    b = write(tmp_path / "b", rates="NAME = 'b'")
    assert ask(worker, "rates.NAME", "import rates", b) == "b"
    assert ask(worker, "rates.NAME", importing, a) == "a"
    assert ask(worker, "rates.NAME", "import rates", b) == "b"
    write(a, rates="NAME = 'edited'", lib__rates="NAME = 'edited'")
    assert ask(worker, "rates.NAME", importing, a) == "edited"


def test_a_file_named_like_an_installed_module_is_the_functions_alone(worker, tmp_path):
    write(tmp_path, statistics="def mean(_): return 0.5", helper="from statistics import mean")
    write(tmp_path, json__decoder="from statistics import mean", json____init__="")
    # Had the library got the function's file, it would have no Fraction.
    write(tmp_path, fractions="")
    imports = "import importlib, helper, json.decoder\n"
    imports += "statistics = importlib.import_module('statistics')"
    means = "[m.mean([1, 2]) for m in (statistics, helper, json.decoder)]"
    for _ in range(2):
        assert ask(worker, means, imports, tmp_path) == "[0.5, 0.5, 0.5]"
        assert ask(worker, "statistics.mean([1, 2])", "import statistics") == "1.5"


def test_a_folder_put_first_on_the_path_wins_over_a_loaded_module(worker, tmp_path):
    setup = f"sys.path.insert(0, {str(write(tmp_path, json='OWN = True'))!r}); import json"
    assert ask(worker, "json.OWN", setup) == "True"


def test_a_function_may_import_the_library_that_its_file_is_named_after(worker, tmp_path):
    (tmp_path / "email").mkdir()
    source = "import json, email.utils\ndef f(n: int): return json.dumps(n)"
    conf = {"udfdispatch.python.file": str(write(tmp_path, json=source) / "json.py")}
    assert worker.run(source, NUMBERS, conf=conf).values == ["1", "2", "3"]


def test_the_threads_of_a_burst_of_sessions_end():
    with Worker() as worker:
        calls = [worker.call(init()).accepted() for _ in range(30)]
        assert int(ask(worker, "threading.active_count()")) > 60
        for call in calls:
            call.send(CANCEL).ends_with("cancel")
        eventually(lambda: int(ask(worker, "threading.active_count()")) < 12)
