"""The worker's own settings of the process, to which it returns after each function."""

from collections.abc import Iterable
from typing import Any

from udfdispatch._worker.life.settings import HOOKS, PATH, SURROUNDINGS, WARNINGS, Setting

Values = dict[str, Any]

_ALL = (*HOOKS, *SURROUNDINGS)


class ProcessState:
    """Takes the settings as they are when it is made."""

    def __init__(self) -> None:
        self._wanted = self.read()

    @property
    def path(self) -> list[str]:
        """The worker's own sys.path."""
        path: list[str] = self._wanted[PATH.name]
        return path

    def read(self) -> Values:
        return {setting.name: setting.read() for setting in _ALL}

    def keep_changes_since(self, before: Values) -> None:
        for name, after in self.read().items():
            if after != before[name]:
                self._wanted[name] = _with_change(self._wanted[name], before[name], after)

    def first_change(self) -> str | None:
        # Libraries change the warning filters for a moment, in the middle of ordinary calls.
        changed = (s.name for s in _ALL if s is not WARNINGS and s.read() != self._wanted[s.name])
        return next(changed, None)

    def restore(self, settings: Iterable[Setting]) -> str | None:
        """Returns the name of a setting that could not be set back."""
        lost = None
        for name, read, write in settings:
            try:
                if read() != self._wanted[name]:
                    if write is None:
                        lost = name
                    else:
                        write(self._wanted[name])
            except Exception:
                lost = name
        return lost


def _with_change(wanted: Any, before: Any, after: Any) -> Any:
    """Gives `wanted` the change from `before` to `after`, and none that a function made earlier."""
    if isinstance(wanted, dict):
        kept = {key: value for key, value in wanted.items() if key in after or key not in before}
        return kept | {k: v for k, v in after.items() if k not in before or v != before[k]}
    if isinstance(wanted, list):
        removed_earlier = [entry for entry in wanted if entry not in before and entry not in after]
        return [
            entry for entry in after if entry in wanted or entry not in before
        ] + removed_earlier
    return after
