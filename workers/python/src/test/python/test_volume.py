"""Large messages, and memory that stays bounded."""

import struct
import time

import pyarrow as pa
import pytest

from engine import CANCEL, FINISH, IDENTITY, NUMBERS, SERVICE, SessionError, data, eventually, init

MIB = 1 << 20


def of_size(mebibytes):
    return pa.record_batch({"n": pa.repeat(7, int(mebibytes * MIB) // 8)})


def settled(count):
    """The value of a growing count, once it has stood still for a while."""
    eventually(count)
    previous = None
    while previous != (previous := count()):
        time.sleep(0.5)
    return previous


@pytest.mark.parametrize("mebibytes", [3.9, 4.1, 64])
def test_large_batches_pass(worker, mebibytes):
    batch = of_size(mebibytes)
    assert worker.run(IDENTITY, batch).batches == [batch]


def test_a_10_mib_payload_passes(worker):
    source = f"TEXT = '{'x' * 10 * MIB}'\ndef f(n: int): return len(TEXT)"
    assert worker.run(source, NUMBERS).values == [10 * MIB] * 3


def test_a_huge_output_is_split_to_fit_the_limit(worker):
    outcome = worker.run("def f(_): return pa.table({'n': pa.repeat(7, 17 << 20)})", NUMBERS)
    assert [batch.num_rows for batch in outcome.batches] == [17 << 19] * 2


def test_one_row_beyond_the_limit_names_it(worker):
    with pytest.raises(SessionError, match=r"FunctionOutputError.*Python worker's limit of 128"):
        worker.run("def f(_): return pa.table({'b': [bytes(129 << 20)]})", NUMBERS)


def test_input_beyond_the_limit_names_it(worker):
    call = worker.call(init()).accepted().send(data(bytes(128 * MIB + 1)))
    assert "Python worker's limit of 128 MiB" in call.expect("error").error.protocol.message
    call.ends_with("cancel")


def test_the_engines_limit_takes_the_place_of_the_workers(worker):
    cell = pa.record_batch({"b": [bytes(200_000_000)]})
    raised = {"udfdispatch.max-message-bytes": str(256 * MIB)}
    assert worker.run(IDENTITY, cell, conf=raised).batches == [cell]

    lowered = {"udfdispatch.max-message-bytes": str(MIB)}
    source = "def f(_): return pa.table({'n': pa.repeat(7, 200_000)})"
    assert len(worker.run(source, NUMBERS, conf=lowered).batches) == 2
    with pytest.raises(SessionError, match=r"limit of 1 MiB.*raise maxMessageBytes"):
        worker.run("def f(_): return pa.table({'b': [bytes(1 << 20)]})", NUMBERS, conf=lowered)
    with pytest.raises(SessionError, match=r"ProtocolError.*positive number"):
        worker.run(IDENTITY, NUMBERS, conf={"udfdispatch.max-message-bytes": "1g"})


def test_a_slow_reader_holds_the_function_back(worker):
    source = """
    def f():
        for _ in range(1000):
            print("produced one")
            yield pa.record_batch({"n": pa.repeat(7, 1 << 17)})
    """
    call = worker.call(init(source)).accepted()
    assert settled(lambda: worker.output.count("produced one")) < 32
    assert list(call.send(CANCEL).responses)[-1].control.HasField("cancel")


def test_a_slow_function_holds_the_sender_back_and_then_gets_it_all(worker, tmp_path):
    source = f"""
    def f(batches):
        while not os.path.exists({str(tmp_path / "go")!r}):
            time.sleep(0.02)
        yield pa.record_batch({{"batches": [sum(1 for _ in batches)]}})
    """
    message, sent, accepted = data(of_size(1)).SerializeToString(), [], []

    def requests():
        yield init(source).SerializeToString()
        eventually(lambda: accepted)
        for _ in range(100):
            sent.append(True)
            yield message
        yield FINISH.SerializeToString()

    responses = worker.channel.stream_stream(SERVICE + "Execute")(requests(), timeout=60)
    accepted.append(next(responses))
    # The inbox and gRPC's window hold 16 MiB each, and the transport's buffers some more.
    assert settled(lambda: len(sent)) < 60
    (tmp_path / "go").touch()
    assert next(responses).endswith((100).to_bytes(8, "little"))
    assert len(list(responses)) == 1


@pytest.mark.parametrize(
    "body",
    [
        "return bytearray(1 << 60)",
        "return pa.allocate_buffer(1 << 60)",
        "return pd.Series(Vast(n.to_pylist(), None))",
    ],
    ids=["python", "arrow", "in the worker's conversion"],
)
def test_a_lack_of_memory_is_called_that(worker, body):
    source = f"""
    import pandas as pd
    class Vast(pd.arrays.SparseArray):
        def __arrow_array__(self, type=None): return pa.allocate_buffer(1 << 60)
    def f(n: pa.Array): {body}
    """
    with pytest.raises(SessionError, match=r"MemoryError: The worker ran out of memory"):
        worker.run(source, NUMBERS)


def test_input_that_memory_cannot_hold_is_not_blamed_on_the_engine(worker):
    batch = pa.record_batch({"n": pa.repeat(7, 1000)})
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
        writer.write_batch(batch)
    _, message = pa.ipc.MessageReader.open_stream(sink.getvalue())
    # A compressed buffer starts with the size that it will have.
    size, vast, zstd = struct.pack("<q", 8000), struct.pack("<q", 1 << 60), b"\x28\xb5\x2f\xfd"
    claim = bytes(message.serialize()).replace(size + zstd, vast + zstd)
    with pytest.raises(SessionError, match=r"MemoryError: The worker ran out of memory"):
        worker.run(IDENTITY, claim, schema=batch.schema, returns=batch.schema, bare=True)
