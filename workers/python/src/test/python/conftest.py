import pytest

from engine import Worker, eventually
from machine import Machine


@pytest.fixture(scope="session")
def shared_worker():
    with Worker() as started:
        yield started


@pytest.fixture
def worker(shared_worker):
    """One process for most tests, so each also proves that it leaves the worker fit for reuse."""
    yield shared_worker
    idle = {"sessions": "0", "functions_running": "0"}
    eventually(lambda: idle.items() <= shared_worker.heartbeat().items())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
