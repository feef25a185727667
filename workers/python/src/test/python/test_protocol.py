"""The worker's side of the protocol, message by message."""

import zlib

import grpc
import pyarrow as pa
import pytest

from engine import (
    CANCEL,
    FINISH,
    IDENTITY,
    NUMBERS,
    Call,
    Worker,
    chunk,
    control,
    data,
    eventually,
    init,
    kind,
)
from udfdispatch._worker.protocol.messages import pb

SOURCE = IDENTITY.encode()
SPINNING = """
def f(batch):
    print("spinning", udfdispatch.context().conf["tag"])
    while True:
        try:
            sum(range(100))
        except Exception:
            pass
"""


def spinning(worker, tag):
    call = worker.call(init(SPINNING, conf={"tag": tag})).accepted().send(data(NUMBERS))
    eventually(lambda: f"spinning {tag}\n" in worker.output)
    return call


def test_bare_batches_come_back_in_order_with_metrics(worker):
    batches = [pa.record_batch({"n": [n]}) for n in range(300)]
    outcome = worker.run(IDENTITY, *batches, returns=NUMBERS.schema, bare=True)
    assert outcome.batches == batches
    assert outcome.metrics == dict.fromkeys(
        ["batches_in", "rows_in", "batches_out", "rows_out"], "300"
    )


def test_a_batch_is_answered_before_the_next_is_sent(worker):
    call = worker.call(init()).accepted()
    for _ in range(3):
        assert call.send(data(NUMBERS)).expect("data") == bytes(NUMBERS.serialize())
    call.send(FINISH).ends_with("finish")


@pytest.mark.parametrize(("inline", "size"), [(0, 1000), (0, 1), (5, 7)])
def test_a_payload_is_assembled_from_chunks(worker, inline, size):
    udf = {"payload_size": len(SOURCE), "payload_crc32": zlib.crc32(SOURCE)}
    call = worker.call(init(SOURCE[:inline], udf=udf, is_chunking_payload=True))
    for at in range(inline, len(SOURCE), size):
        call.send(chunk(SOURCE[at : at + size], last=at + size >= len(SOURCE)))
    call.accepted().send(data(NUMBERS), FINISH).expect("data")
    call.ends_with("finish")


def test_finish_with_no_input_gives_no_data(worker):
    worker.call(init()).accepted().send(FINISH).ends_with("finish")


def test_cancel_before_init(worker):
    worker.call(CANCEL).ends_with("cancel")


def test_cancel_between_chunks(worker):
    worker.call(init(b"", is_chunking_payload=True), chunk(b"d"), CANCEL).ends_with("cancel")


def test_cancel_before_finish(worker):
    worker.call(init()).accepted().send(CANCEL).ends_with("cancel")


def test_cancel_after_finish_gives_one_terminator(worker):
    call = worker.call(init()).accepted().send(FINISH, CANCEL)
    assert [kind(response) for response in call.responses] in (["finish"], ["cancel"])


def test_cancel_stops_a_module_that_never_finishes_loading(worker):
    call = worker.call(init("print('loading for ever')\nwhile True: pass"))
    eventually(lambda: "loading for ever" in worker.output)
    call.send(CANCEL).ends_with("cancel")


def test_a_busy_function_leaves_heartbeats_answered_and_is_stopped_by_cancel(worker):
    call = spinning(worker, "cancel")
    assert worker.heartbeat()["functions_running"] == "1"
    assert worker.run(IDENTITY, NUMBERS).batches == [NUMBERS]
    call.send(data(NUMBERS), FINISH, CANCEL).ends_with("cancel")


def test_a_dropped_stream_stops_its_function(worker):
    spinning(worker, "drop").responses.cancel()
    eventually(lambda: worker.heartbeat()["functions_running"] == "0")


def test_a_generators_clean_up_runs_and_its_error_is_in_the_terminator(worker):
    source = """
    def f():
        try:
            while True:
                yield "not a batch"
        finally:
            raise OSError("cannot tidy")
    """
    call = worker.call(init(source)).accepted()
    assert call.expect("error").error.user.error_class == "FunctionOutputError"
    assert call.send(CANCEL).ends_with("cancel").error.user.message == "cannot tidy"


def test_a_users_error_is_in_band_and_later_data_is_discarded(worker):
    call = worker.call(init("def f(batch): raise ValueError('no')")).accepted()
    error = call.send(data(NUMBERS)).expect("error").error.user
    assert (error.error_class, error.message) == ("ValueError", "no")
    assert not call.send(data(NUMBERS), FINISH, CANCEL).ends_with("cancel").HasField("error")


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (init(), "A second Init arrived after InitResponse"),
        (chunk(b"x"), "PayloadChunk arrived after InitResponse"),
        (pb.UdfRequest(), "empty"),
        (b"\xff\xff", "not a UdfRequest"),
    ],
    ids=["init", "chunk", "empty", "garbage"],
)
def test_a_misplaced_message_ends_the_stream_unasked(worker, request_, words):
    call = worker.call(init()).accepted().send(request_)
    assert words in call.expect("error").error.protocol.message
    call.ends_with("cancel")


@pytest.mark.parametrize("request_", [data(NUMBERS), FINISH, chunk(b"x")], ids=range(3))
def test_a_message_before_init_is_refused_in_init_response(worker, request_):
    call = worker.call(request_)
    assert "before Init" in call.expect("init").error.protocol.message
    call.ends_with("cancel")


def test_data_after_finish_is_reported_in_the_terminator(worker):
    call = spinning(worker, "late").send(FINISH, data(NUMBERS))
    assert "after Finish" in call.ends_with("cancel").error.protocol.message


def test_a_half_close_without_finish_is_a_violation(worker):
    call = worker.call(init()).accepted().half_close()
    assert "without Finish" in call.expect("error").error.protocol.message
    call.ends_with("cancel")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"protocol_version": 2}, "version 2 is not supported"),
        ({"data_format": 0}, "Data format 0"),
        ({"data_format": 9}, "Data format 9"),
        ({"udf": {"format": ""}}, "no payload format"),
        ({"udf": {"payload_size": 1}}, "payload_size says 1"),
        ({"udf": {"payload_size": 2 << 30}}, "limit of 1 GiB"),
        ({"udf": {"payload_crc32": 1}}, "payload_crc32 says 00000001"),
        ({"schema": NUMBERS}, "Init.input_schema cannot be used"),
    ],
)
def test_a_bad_init_is_refused(worker, fields, words):
    call = worker.call(init(**fields))
    assert words in call.expect("init").error.protocol.message
    call.send(CANCEL).ends_with("cancel")


@pytest.mark.parametrize(
    "content",
    [b"", b"not arrow", bytes(NUMBERS.serialize())[:-8], NUMBERS.schema],
    ids=["empty", "text", "cut short", "schema"],
)
def test_unreadable_data_fails_even_a_function_that_catches_everything(worker, content):
    source = """
    def f(batches):
        try:
            yield from batches
        except BaseException:
            pass
    """
    call = worker.call(init(source)).accepted().send(data(content), FINISH)
    assert "The input cannot be read" in call.expect("error").error.protocol.message
    call.send(CANCEL).ends_with("cancel")


def test_unknown_fields_are_tolerated(worker):
    unknown = b"\xf8\x07\x01"
    call = worker.call(init().SerializeToString() + unknown).accepted()
    call.send(data(NUMBERS).SerializeToString() + unknown, control(finish=pb.Finish()))
    assert call.expect("data") == bytes(NUMBERS.serialize())
    call.ends_with("finish")


def test_an_unknown_operation_is_unimplemented(worker):
    with pytest.raises(grpc.RpcError) as raised:
        worker.manage()
    assert raised.value.code() == grpc.StatusCode.UNIMPLEMENTED


def test_manage_is_answered_however_many_streams_go_unread():
    request = init("def f(): yield pa.record_batch({'b': [bytes(300_000)]})")
    narrow = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with Worker() as worker, grpc.insecure_channel("unix:" + worker.connection, narrow) as channel:
        unread = []
        # Each session ends, while its stream waits to deliver the batch.
        for _ in range(512):
            unread.append(Call(channel, request).accepted().send(FINISH))
        eventually(lambda: worker.heartbeat()["sessions"] == "0")
        with pytest.raises(grpc.RpcError, match="512 streams") as refusal:
            worker.call(request).accepted()
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        for call in unread:
            call.expect("data")
            call.ends_with("finish")
        assert worker.run(IDENTITY, NUMBERS).batches == [NUMBERS]


def test_shutdown_lets_sessions_finish_and_refuses_new_ones():
    with Worker() as worker:
        call = worker.call(init()).accepted()
        assert not worker.manage(shutdown=pb.ShutdownRequest()).shutdown.sessions_settled
        assert "shutting down" in worker.call(init()).expect("init").error.worker.message
        call.send(data(NUMBERS), FINISH).expect("data")
        call.ends_with("finish")
        assert worker.process.wait(30) == 0
        assert worker.output == ""


def test_shutdown_can_cancel_a_function_that_will_not_stop():
    with Worker() as worker:
        call = worker.call(init("def f(batch): print('asleep'); time.sleep(600)")).accepted()
        call.send(data(NUMBERS))
        eventually(lambda: "asleep" in worker.output)
        request = pb.ShutdownRequest(cancel_sessions=True, reason="upgrade")
        assert worker.manage(shutdown=request).shutdown.sessions_settled
        assert "upgrade" in call.expect("error").error.worker.message
        call.ends_with("cancel")
        assert worker.process.wait(30) == 0
