"""One session's work: load its function unless that is kept, run it, and end or keep it."""

import contextlib
import traceback
from types import MappingProxyType

import pyarrow as pa

from udfdispatch._context import CURRENT, Context, SessionView, rebind
from udfdispatch._worker.data import ipc
from udfdispatch._worker.executor import surroundings
from udfdispatch._worker.failures import FunctionLoadError, InputError, SessionStopped
from udfdispatch._worker.load import payload as payloads
from udfdispatch._worker.protocol import errors
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.protocol.messages import pb
from udfdispatch._worker.run.calls import Caller, Request
from udfdispatch._worker.run.loaded import Loaded
from udfdispatch._worker.run.options import Options
from udfdispatch._worker.run.reports import report
from udfdispatch._worker.run.residents import Key, Resident, Residents

_PYSPARK_FORMAT = "pyspark-task"

_residents = Residents()


def execute(init: pb.Init, payload: bytearray, exchange: Exchange) -> pb.ExecutionError | None:
    """Returns what the function's clean-up raised. Other errors go to the exchange."""
    try:
        if init.udf.format == _PYSPARK_FORMAT:
            _execute_spark_task(init, exchange)
            return None
        return _execute_function(init, payload, exchange)
    except SessionStopped:
        return None
    except FunctionLoadError as clash:
        exchange.fail(report(clash))
        return None
    except BaseException as error:
        exchange.retire(f"the worker failed: {error!r}")
        exchange.fail(errors.worker(f"The Python worker failed: {error!r}", traceback.format_exc()))
        return None


def _execute_spark_task(init: pb.Init, exchange: Exchange) -> None:
    """PySpark's workers keep all state from task to task, and programs rely on that."""
    surroundings.enter(init.session_conf)
    from udfdispatch._worker.executor import task

    CURRENT.set(Context(_view(init, exchange)))
    task.run(exchange)


def _execute_function(
    init: pb.Init, payload: bytearray, exchange: Exchange
) -> pb.ExecutionError | None:
    options = Options(init.session_conf)
    keeping = options.text("keep-function")
    key = Key.of(init, payload, options.parameters)
    resident = _residents.enter(key, exchange, takes_any=bool(keeping))
    error = None
    try:
        error = resident.lifetime.run(
            lambda: _Execution(init, options, exchange).run(payload, resident)
        )
    finally:
        ends = keeping == "never" or (keeping == "until-finish" and not exchange.is_stopped())
        closing_error = _residents.leave(resident, exchange, stays=not ends)
    return error or closing_error


class _Execution:
    def __init__(self, init: pb.Init, options: Options, exchange: Exchange) -> None:
        self._init = init
        self._options = options
        self._exchange = exchange
        self._caller: Caller | None = None

    def run(self, payload: bytearray, resident: Resident) -> pb.ExecutionError | None:
        clean_up = contextlib.ExitStack()
        try:
            try:
                with self._debugger():
                    self._load_and_call(payload, resident, clean_up)
            finally:
                self._exchange.interrupter.forbid()
        except BaseException as error:
            # Once the session has stopped, this does nothing.
            self._exchange.fail(report(error, self._caller.explain(error) if self._caller else ""))
        try:
            clean_up.close()
        except SessionStopped:
            pass
        except BaseException as error:
            return report(error)
        return None

    def _load_and_call(
        self, payload: bytearray, resident: Resident, clean_up: contextlib.ExitStack
    ) -> None:
        init, exchange = self._init, self._exchange
        request = Request(
            self._options,
            _schema("input_schema", init.input_schema),
            _schema("output_schema", init.output_schema),
            init.udf.eval_type,
            init.timezone or "UTC",
        )
        view = _view(init, exchange)
        CURRENT.set(Context(view))
        if resident.loaded is None or resident.first_context is None:
            loaded = self._load(payload, resident, view)
        else:
            loaded = resident.loaded
            payload.clear()
            rebind(resident.first_context, view)
        only_loads = self._options.has("load-only")
        if only_loads and request.input_schema is None:
            self._accept_without_calling([])
            return
        self._caller = caller = Caller(loaded, request, exchange)
        if only_loads:
            self._accept_without_calling(caller.agreed)
            return
        exchange.accept("\n".join(caller.agreed).encode() or None)
        if self._options.has("profile"):
            from udfdispatch._worker.run import profiler

            exchange.finish_data = profiler.run(loaded, lambda: caller.run(clean_up))
        else:
            caller.run(clean_up)

    def _accept_without_calling(self, agreed: list[str]) -> None:
        self._exchange.accept("\n".join(agreed).encode() or None)
        while self._exchange.take() is not None:
            pass

    def _load(self, payload: bytearray, resident: Resident, view: SessionView) -> Loaded:
        interrupter = self._exchange.interrupter
        resident.first_context = Context(view)
        own_context = CURRENT.set(resident.first_context)
        target, name = payloads.load(self._init, payload, resident.lifetime.imports, self._exchange)
        resident.loaded = loaded = Loaded(
            target, name, self._options.parameters, self._options.parameter_types
        )
        is_kept = loaded.is_class or self._options.text("keep-function") not in ("", "never")
        if not is_kept:
            _residents.stop_loading(resident)
        loaded.start()
        if is_kept:
            interrupter.forbid()
            _residents.keep(resident)
            interrupter.allow()
        CURRENT.reset(own_context)
        return loaded

    def _debugger(self) -> contextlib.AbstractContextManager[None]:
        if not (address := self._options.text("debugger")):
            return contextlib.nullcontext()
        from udfdispatch._worker.run import debugger

        return debugger.attached(address)


def _view(init: pb.Init, exchange: Exchange) -> SessionView:
    return SessionView(
        timezone=init.timezone or "UTC",
        conf=MappingProxyType(dict(init.session_conf)),
        task_context=MappingProxyType(dict(init.task_context)),
        parameters=init.parameters,
        add_to_metric=exchange.metrics.count,
        is_cancelled=exchange.is_stopped,
    )


def _schema(field: str, message: bytes) -> pa.Schema | None:
    try:
        return ipc.read_schema(message) if message else None
    except InputError as error:
        raise InputError(f"Init.{field} cannot be used. {error}") from None
