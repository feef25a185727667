"""Classes, which a worker constructs once and keeps."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from engine import NUMBERS, SessionError, Worker, pb

COUNTING = """
class F:
    def __init__(self, name: str = "F"):
        time.sleep(0.1)
        self.name, self.calls = name, 0
        self.context = udfdispatch.context()
        print("made", name)
    def __call__(self, n: int) -> int:
        self.calls += 1
        self.context.count("calls")
        return self.calls
    def close(self):
        print("closed", self.name)
"""


@pytest.fixture
def worker():
    with Worker() as started:
        yield started


def named(name):
    return {"udfdispatch.param.name": name}


def events(worker):
    return worker.output.splitlines()


def test_200_sessions_on_two_workers_construct_a_class_twice():
    with Worker() as one, Worker() as other, ThreadPoolExecutor(8) as threads:
        outcomes = list(threads.map(lambda each: each.run(COUNTING, NUMBERS), [one, other] * 100))
        assert events(one) + events(other) == ["made F", "made F"]
    assert not any("udfdispatch.retire" in outcome.metrics for outcome in outcomes)


def test_a_class_keeps_its_state_and_counts_for_the_latest_session(worker):
    worker.run(COUNTING, NUMBERS)
    worker.run("def f(batch): return batch", NUMBERS)
    later = worker.run(COUNTING, NUMBERS)
    assert (later.values, later.metrics["calls"]) == ([4, 5, 6], "3")
    assert "udfdispatch.retire" not in later.metrics


def test_a_plain_function_is_shared_only_by_sessions_that_ask_for_it(worker):
    function = "seen = []\ndef f(n: int) -> int: return seen.append(n) or len(seen)"
    asking = {"udfdispatch.keep-function": "always"}
    confs = [asking, asking, {}, asking]
    assert [worker.run(function, NUMBERS, conf=conf).values[0] for conf in confs] == [1, 4, 1, 1]


def test_only_a_few_are_kept_and_the_rest_are_closed_at_the_end(worker):
    for name in "abcdaef":
        outcome = worker.run(COUNTING, NUMBERS, conf=named(name))
    assert "udfdispatch.retire" not in outcome.metrics
    assert [line for line in events(worker) if "closed" in line] == ["closed b", "closed c"]
    worker.manage(shutdown=pb.ShutdownRequest())
    worker.process.wait(30)
    assert sorted(events(worker)) == [
        f"{verb} {x}" for verb in ("closed", "made") for x in "abcdef"
    ]


def test_an_edit_to_the_source_or_a_helper_makes_a_new_one(worker, tmp_path):
    source = COUNTING.replace("return self.calls", "import helper; return helper.VALUE")
    conf = {"udfdispatch.python.file": str(tmp_path / "f.py")}
    (tmp_path / "helper.py").write_text("VALUE = 1")
    assert [worker.run(source, NUMBERS, conf=conf).values[0] for _ in range(2)] == [1, 1]
    (tmp_path / "helper.py").write_text("VALUE = 2")
    assert worker.run(source, NUMBERS, conf=conf).values[0] == 2
    assert worker.run(source + "# Edited.", NUMBERS, conf=conf).values[0] == 2
    assert events(worker) == ["made F", "closed F", "made F", "closed F", "made F"]


def test_two_projects_keep_their_own_helpers(worker, tmp_path):
    source = COUNTING.replace("return self.calls", "import helper; return helper.VALUE")
    for value in (1, 2):
        (tmp_path / str(value)).mkdir()
        (tmp_path / f"{value}/helper.py").write_text(f"VALUE = {value}")
    for value in (1, 2, 1, 2):
        conf = {"udfdispatch.python.file": str(tmp_path / f"{value}/f.py")}
        assert worker.run(source, NUMBERS, conf=conf).values[0] == value
    assert events(worker) == ["made F", "made F"]


def test_no_other_function_sees_what_a_class_has_changed(worker):
    source = COUNTING.replace("time.sleep(0.1)", "os.environ['OWNER'] = name")
    assert [worker.run(source, NUMBERS).values[0] for _ in range(2)] == [1, 4]
    other = worker.run("def f(n: int): return os.environ.get('OWNER', 'none')", NUMBERS)
    assert (other.values[0], events(worker)) == ("none", ["made F", "closed F"])
    assert "udfdispatch.retire" not in other.metrics


def test_a_constructor_that_raises_is_tried_again(worker, tmp_path):
    source = COUNTING.replace("time.sleep(0.1)", "os.stat(name)")
    conf = named(str(tmp_path / "model"))
    with pytest.raises(SessionError, match="FunctionLoadError: F cannot be constructed"):
        worker.run(source, NUMBERS, conf=conf)
    (tmp_path / "model").touch()
    assert worker.run(source, NUMBERS, conf=conf).values == [1, 2, 3]


def test_an_engine_can_have_a_plain_function_kept_and_ended(worker):
    source = "import atexit; print('loaded'); atexit.register(print, 'ended')\ndef f(b): return b"
    for keeping in ("always", "always", "never"):
        worker.run(source, NUMBERS, conf={"udfdispatch.keep-function": keeping})
    assert events(worker) == ["loaded", "ended"]
