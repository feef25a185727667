"""Calls a function in its style, for one session."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from udfdispatch._worker.data import ipc
from udfdispatch._worker.failures import FunctionLoadError, FunctionOutputError
from udfdispatch._worker.load import parameters
from udfdispatch._worker.load.plan import Plan, Wishes, import_converters, plan
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run import kept_columns
from udfdispatch._worker.run import options as keys
from udfdispatch._worker.run.answers import Answers
from udfdispatch._worker.run.arguments import Arguments, Calls
from udfdispatch._worker.run.group_calls import GroupCalls
from udfdispatch._worker.run.inputs import Input
from udfdispatch._worker.run.loaded import Loaded
from udfdispatch._worker.run.options import Options
from udfdispatch._worker.run.outputs import Output
from udfdispatch._worker.run.results import Results, require_rows

if TYPE_CHECKING:
    from udfdispatch._worker.data.frames import Dtypes
    from udfdispatch._worker.run.frame_tables import FrameTables
    from udfdispatch._worker.run.row_calls import RowCalls


class Request(NamedTuple):
    """What the engine says of a session, beside the function."""

    options: Options
    input_schema: pa.Schema | None
    output_schema: pa.Schema | None
    eval_type: str
    timezone: str


class Caller:
    """The function is never called inside a generator or `map`, which would hide StopIteration."""

    def __init__(self, loaded: Loaded, request: Request, exchange: Exchange) -> None:
        """Raises FunctionLoadError if the function cannot do what is asked."""
        options = request.options
        self._loaded = loaded
        self._options = options
        self._exchange = exchange
        self._plan = made = _plan(loaded, request)
        self._row_calls = _row_calls(made, request, exchange)
        # The schema that comes with that offer is for row calls alone.
        declared = None if options.has(keys.ROW_CALLS) else _declared(made, request)
        inferring = options.has(keys.INFER_OUTPUT_SCHEMA) and request.output_schema is None
        is_open = inferring and declared is None
        can = {
            keys.INFER_OUTPUT_SCHEMA: inferring,
            keys.DICTIONARIES: True,
            keys.SCHEMA_CHANGES: is_open,
            keys.PARAMETERS: True,
            keys.BINDINGS: True,
            keys.COLUMN_RESULT: made.style.is_scalar,
            keys.KEEP_INPUT: True,
            keys.GROUPS: True,
            keys.RECEIPTS: not made.style.iterates and not made.has_groups,
            keys.ROW_CALLS: self._row_calls is not None,
            keys.ASYNC: loaded.loop is not None,
        }
        agreed = [key for key, is_able in can.items() if is_able and options.has(key)]
        self.agreed = [keys.PREFIX + key for key in agreed]
        """The additions that the worker accepts."""
        self._catches_rows = keys.ROW_CALLS in agreed or (
            keys.RECEIPTS in agreed and options.has("rejects") and made.style.name == "row"
        )
        dictionaries = keys.DICTIONARIES in agreed
        decoder = ipc.Decoder(request.input_schema, dictionaries)
        self._input = source = Input(
            exchange, decoder, is_open and not options.has("skip-empty"), options.place
        )
        kept = kept_columns.KeptColumns(source) if keys.KEEP_INPUT in agreed else None
        changing = keys.SCHEMA_CHANGES in agreed
        self._output = output = Output(exchange, declared, inferring, dictionaries, changing, kept)
        dtypes = functools.partial(_dtypes, made.is_for_pyspark, request.timezone)
        frames = functools.cache(
            functools.partial(_frames, source, output, dtypes, made.is_for_pyspark)
        )
        self._results = Results(source, output, dtypes, frames)
        self._arguments = Arguments(made, dtypes, frames)
        receipts_to = exchange if keys.RECEIPTS in agreed else None
        self._answers = Answers(made, source, self._arguments, self._results, kept, receipts_to)
        self._answers.needs_order = kept is not None or options.has("keep-order")
        # Loading has a longer time-out than a batch has.
        if made.style.is_scalar or options.has("has-timeout"):
            import_converters()

    def run(self, clean_up: contextlib.ExitStack) -> None:
        """`clean_up` closes a generator that is left unfinished, and cancels calls in flight."""
        if self._answers.hinted_type is not None:
            self._output.suggest(pa.schema([(self._plan.name, self._answers.hinted_type)]))
        if (group_keys := self._options.group_keys) is not None:
            groups = GroupCalls(
                self._plan, group_keys, self._arguments, self._answers, self._results
            )
            groups.run(self._input, self._output)
        elif self._plan.style.iterates:
            self._iterate(clean_up)
        else:
            if rows := self._row_calls:
                clean_up.callback(rows.close)
            self._call_batches(rows or self._arguments, rows or self._answers, clean_up)
        self._output.end()
        self._input.discard_rest()

    def explain(self, error: BaseException) -> str:
        """What to add to the message of an error that `run` has raised."""
        made, place = self._plan, self._answers.place_of_failure
        # An engine that rejects rows numbers them itself.
        is_wanted = not self._options.has("rejects") and not isinstance(error, FunctionLoadError)
        notes = [f"({place})"] if place and is_wanted else []
        if made.is_guess and isinstance(error, AttributeError | TypeError):
            notes.append(
                f"({made.name} has no type hints, so it was called in the style"
                f' "{made.style.name}".'
                " A hint such as pandas.DataFrame, pyarrow.RecordBatch or int selects another.)"
            )
        if type(error).__name__ == "BdbQuit" and not self._options.text("debugger"):
            notes.append("(To stop at a breakpoint, add --debug.)")
        return " ".join(notes)

    def _call_batches(
        self,
        arguments: "Arguments | RowCalls",
        answers: "Answers | RowCalls",
        clean_up: contextlib.ExitStack,
    ) -> None:
        reason = answers.reason if self._catches_rows else None
        by_row = self._plan.style.name == "row"
        if loop := self._loaded.loop:
            from udfdispatch._worker.run.async_calls import AsyncCalls

            assert self._loaded.throttle
            calls = AsyncCalls(
                loop, self._loaded.throttle, self._exchange, self._options.share, reason=reason
            )
            clean_up.callback(calls.cancel)
            calls.run(self._input, arguments, answers, by_row=by_row)
            return
        for batch in self._input:
            if self._row_calls:
                self._row_calls.answer(batch)
                continue
            try:
                answers.add(batch, *self._call(arguments.calls(batch), reason))
            except (Exception, SystemExit):
                self._answers.blame(batch, self._answers.rows)
                raise

    def _call(
        self, calls: Calls, reason: Callable[[BaseException], str] | None
    ) -> tuple[list[Any], dict[int, str]]:
        results: list[Any] = []
        failures: dict[int, str] = {}
        function, keep, add = calls.function, calls.keep, results.append
        while True:
            try:
                # After a failure, this goes on with the next row.
                for arguments in calls.arguments:
                    result = function(*arguments)
                    add(keep(result) if keep else result)
                return results, failures
            except (Exception, SystemExit) as error:
                row = len(results) + len(failures)
                if reason is None:
                    if self._plan.style.name == "row":
                        self._answers.blame(calls.batch, self._answers.rows, row)
                    raise
                failures[row] = reason(error)

    def _iterate(self, clean_up: contextlib.ExitStack) -> None:
        made = self._plan
        items = map(self._item, self._input)
        results = made.function(items) if made.hints.parameters else made.function()
        if isinstance(results, Iterator) and hasattr(results, "close"):
            clean_up.callback(results.close)
        if not made.style.is_scalar:
            self._results.add_tables(results)
            return
        if not isinstance(results, Iterable):
            raise FunctionOutputError(f"Its type is {type(results).__name__}, not an iterator")
        for result in results:
            self._answers.add_column(result, self._input.latest, None)
            # There are too many rows already, and the function might yield for ever.
            if self._input.has_ended and self._output.rows > self._input.rows:
                break
        self._input.count_rest()
        require_rows(self._input.rows, self._output.rows)

    def _item(self, batch: pa.RecordBatch) -> Any:
        self._answers.keep(batch)
        return self._arguments.item(batch)


def _plan(loaded: Loaded, request: Request) -> Plan:
    options = request.options
    wishes = Wishes(
        eval_type=request.eval_type,
        given=frozenset(loaded.given),
        bindings=options.bindings,
        keeps_input=options.has(keys.KEEP_INPUT),
        group_keys=options.group_keys,
        is_async=loaded.loop is not None,
        wants_rows=options.has(keys.ROW_CALLS),
    )
    call = parameters.applied(loaded.function, loaded.given)
    return plan(loaded.function, call, loaded.name, wishes, request.input_schema)


def _row_calls(made: Plan, request: Request, exchange: Exchange) -> "RowCalls | None":
    given, wanted = request.input_schema, request.output_schema
    is_able = made.style.name == "row" and not made.is_for_pyspark
    if not (request.options.has(keys.ROW_CALLS) and is_able) or given is None or wanted is None:
        return None
    from udfdispatch._worker.run.row_calls import RowCalls

    return RowCalls(made, given, wanted, exchange)


def _declared(made: Plan, request: Request) -> pa.Schema | None:
    """The function's own columns. The engine also declares those of the input that it keeps."""
    declared, given = request.output_schema, request.input_schema
    keeps_input = request.options.has(keys.KEEP_INPUT) and given is not None
    if declared is None:
        declared = made.output_schema()
    elif keeps_input:
        declared = pa.schema(list(declared)[len(given or ()) :])
    if made.style.is_scalar and declared is not None and len(declared) != 1:
        raise FunctionLoadError(
            f"{made.name} gives one column, but the declared output has {len(declared)}"
        )
    if keeps_input:
        kept_columns.require_free([made.name] if declared is None else declared.names, given)
    return declared


def _dtypes(is_for_pyspark: bool, timezone: str) -> "Dtypes":
    """Imports pandas, so it is called only once that is needed."""
    if is_for_pyspark:
        from udfdispatch._worker.data.spark_frames import SparkDtypes

        return SparkDtypes(timezone)
    from udfdispatch._worker.data.frames import Dtypes

    return Dtypes()


def _frames(
    source: Input, output: Output, dtypes: Callable[[], "Dtypes"], is_for_pyspark: bool
) -> "FrameTables":
    from udfdispatch._worker.run.frame_tables import FrameTables

    # Spark knows nothing of what pandas has stored.
    return FrameTables(source, output, dtypes(), as_stored=not is_for_pyspark)
