"""A function that is ready to be called: a class is constructed, and parameters are given."""

import functools
import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from udfdispatch._declaration import LIMITS_ATTRIBUTE
from udfdispatch._limits import CallLimits
from udfdispatch._worker.failures import FunctionLoadError, loading
from udfdispatch._worker.load import hints, parameters
from udfdispatch._worker.load.payload import Function, has_call

if TYPE_CHECKING:
    from udfdispatch._worker.run.event_loop import EventLoop
    from udfdispatch._worker.run.throttle import Throttle


class Loaded:
    """Call `start`, and `close` whether or not that has failed."""

    def __init__(
        self, target: Function, name: str, given: Mapping[str, Any], given_types: Mapping[str, str]
    ) -> None:
        """Runs none of the user's code. Raises FunctionLoadError."""
        self.name = name
        self.function = target
        """The instance, once a class is constructed."""
        self.is_class = inspect.isclass(target)
        self.loop: EventLoop | None = None
        self.throttle: Throttle | None = None
        self._body = hints.call_of(target) if self.is_class else hints.body_of(target)
        if not callable(target) or (self.is_class and not has_call(target)):
            kind = "a class without __call__" if self.is_class else type(target).__name__
            raise FunctionLoadError(f'"{name}" is not a function: its type is {kind}')
        self._arguments = parameters.convert(target, name, given, given_types)
        self.given = self._arguments.of_call
        self._is_constructed = False

    def start(self) -> None:
        """Raises FunctionLoadError."""
        declared = hints.declared(self.function, self._body, LIMITS_ATTRIBUTE)
        if inspect.isasyncgenfunction(self._body):
            raise FunctionLoadError(f'"{self.name}" is async, so it must return and not yield.')
        # A plain wrapper may run an async function by itself, so limits alone look behind one.
        kind = self.function if self.is_class else type(self.function)
        outer = (self.function, hints.call_of(kind), *[self._body] * bool(declared))
        if any(map(inspect.iscoroutinefunction, outer)):
            self._start_loop(CallLimits(*declared or ()))
        elif declared:
            raise FunctionLoadError(
                f"{self.name} has concurrency, rate, retries or timeout, so it must be an async"
                " def. That can run blocking code with: await asyncio.to_thread(...)"
            )
        if self.is_class:
            construct = functools.partial(self.function, **self._arguments.of_constructor)
            with loading(f"{self.name} cannot be constructed"):
                # An HTTP client wants to be made on the loop that it will use.
                self.function = self.loop.call(construct) if self.loop else construct()
            self._is_constructed = True

    def close(self) -> None:
        """Raises what the class's own `close` raises."""
        try:
            if self._is_constructed and callable(close := getattr(self.function, "close", None)):
                if self.loop:
                    self.loop.call(close)
                elif inspect.iscoroutine(result := close()):
                    import asyncio

                    asyncio.run(result)
        finally:
            if self.loop:
                self.loop.close()

    def _start_loop(self, limits: CallLimits) -> None:
        # Other functions need not wait for the import of asyncio.
        from udfdispatch._worker.run.event_loop import EventLoop
        from udfdispatch._worker.run.throttle import Throttle

        self.loop = EventLoop(limits.concurrency)
        self.throttle = Throttle(limits)
