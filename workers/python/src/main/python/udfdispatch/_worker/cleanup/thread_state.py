"""The state that Python keeps for each thread, as installed modules have set it on import."""

import contextvars
import decimal
import sys
from typing import Any, NamedTuple

from udfdispatch._context import CURRENT

_DECIMAL_RULES = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp", "traps")


class Values(NamedTuple):
    variables: contextvars.Context
    decimals: decimal.Context
    numpy_errors: dict[str, str]


class ThreadState:
    """Each function starts from it, on whichever thread, and changes only its own copy."""

    def __init__(self) -> None:
        self._variables = contextvars.Context()
        self._decimals = decimal.getcontext().copy()
        self._numpy_errors = _numpy_errors()

    def new_context(self) -> contextvars.Context:
        """Also prepares the calling thread."""
        context = self._variables.copy()
        context.run(self._apply)
        return context

    def read(self) -> Values:
        return Values(contextvars.copy_context(), decimal.getcontext().copy(), _numpy_errors())

    def keep_changes_since(self, before: Values) -> None:
        after, variables = self.read(), self._variables.copy()
        for variable, value in after.variables.items():
            if variable is not CURRENT and before.variables.get(variable, CURRENT) is not value:
                variables.run(variable.set, value)
        self._variables = variables
        for rule in _DECIMAL_RULES:
            if (value := getattr(after.decimals, rule)) != getattr(before.decimals, rule):
                setattr(self._decimals, rule, value)
        self._numpy_errors.update(after.numpy_errors.items() - before.numpy_errors.items())

    def _apply(self) -> None:
        # Programs change this object in place, so a copy of the variable is not enough.
        decimal.setcontext(self._decimals.copy())
        if self._numpy_errors:
            sys.modules["numpy"].seterr(**self._numpy_errors)


def _numpy_errors() -> dict[str, str]:
    """Only NumPy 1 keeps them in the thread. Later ones use a context variable."""
    numpy: Any = sys.modules.get("numpy")
    is_old = getattr(numpy, "__version__", "").startswith("1.") and hasattr(numpy, "geterr")
    return numpy.geterr() if is_old else {}


def forget_event_loop() -> None:
    """After asyncio.run, or once its loop is closed, a thread would never be given another."""
    policy = getattr(sys.modules.get("asyncio.events"), "_event_loop_policy", None)
    if (local := getattr(policy, "_local", None)) is not None:
        vars(local).clear()
