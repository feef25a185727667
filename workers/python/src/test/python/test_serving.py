"""The worker as an operator starts it. Its TLS and its signals are tested with grpc-remote."""

import contextlib
import subprocess
import sys

import grpc
import pytest

from engine import (
    CANCEL,
    IDENTITY,
    LAUNCHER,
    NUMBERS,
    PATIENCE,
    SERVICE,
    Call,
    data,
    eventually,
    init,
    kind,
)
from udfdispatch._worker.protocol.messages import pb

TOKEN = [("authorization", "Bearer secret")]


def command(line, folder):
    token = folder / "token"
    token.write_text("secret\n")
    return [sys.executable, LAUNCHER, *(word.replace("TOKEN", str(token)) for word in line.split())]


@pytest.fixture
def channel(tmp_path):
    words = command("--listen 127.0.0.1:0 --token-file TOKEN", tmp_path)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as worker:
        try:
            address = worker.stdout.readline().split()[-1]
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as connected:
                yield connected
        finally:
            worker.kill()


def assert_answers_a_batch(channel, source):
    call = Call(channel, init(source, returns=NUMBERS.schema), metadata=TOKEN)
    assert kind(next(call.responses)) == "init"
    call.send(data(NUMBERS))
    assert kind(next(call.responses)) == "data"


def test_shutdown_is_refused_and_the_worker_serves_on(channel):
    request = pb.WorkerRequest(shutdown=pb.ShutdownRequest()).SerializeToString()
    with pytest.raises(grpc.RpcError) as refusal:
        channel.unary_unary(SERVICE + "Manage")(request, PATIENCE, TOKEN)
    assert refusal.value.code() == grpc.StatusCode.PERMISSION_DENIED

    assert_answers_a_batch(channel, IDENTITY)


def test_a_forked_child_still_ends_on_sigterm(channel):
    source = """
        import multiprocessing, signal
        def f(batch):
            started = multiprocessing.Event()
            child = multiprocessing.Process(target=lambda: (started.set(), time.sleep(30)))
            child.start()
            started.wait()
            child.terminate()
            child.join()
            assert child.exitcode == -signal.SIGTERM
            return batch
        """
    assert_answers_a_batch(channel, source)


def test_a_worker_that_cannot_be_restored_starts_again_on_its_port(channel):
    def error_of(source):
        call = Call(channel, init(source), metadata=TOKEN, wait_for_ready=True)
        response = call.expect("init")
        call.send(CANCEL).ends_with("cancel")
        return response.error.user.message

    def is_restored():
        with contextlib.suppress(grpc.RpcError):
            return not error_of("import json; json.dumps(1)\n" + IDENTITY)

    assert not error_of("import json; json.dumps = lambda _: time.time()\n" + IDENTITY)
    eventually(is_restored)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--listen 192.0.2.1:1 --token-file TOKEN", "needs mutual TLS"),
        ("--listen 127.0.0.1:0", "callers must prove who they are"),
        ("--listen 127.0.0.1:0 --key TOKEN", "mutual TLS needs all of"),
        ("--listen 8080 --token-file TOKEN", "--listen must be HOST:PORT"),
        ("--listen 127.0.0.1:0 --token-file TOKEN.absent", "--token-file must name"),
        ("--listen 127.0.0.1:0 --token-file TOKEN --grace-seconds x", "--grace-seconds must be"),
    ],
)
def test_unsafe_or_wrong_flags_get_one_line_and_exit_code_2(line, words, tmp_path):
    result = subprocess.run(
        command(line, tmp_path), capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1
    assert words in result.stderr
