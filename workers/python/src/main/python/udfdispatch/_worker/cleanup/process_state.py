"""The worker's own settings of the process, to which it returns after each function."""

from collections.abc import Iterable
from typing import Any

from udfdispatch._worker.cleanup.settings import (
    PATH,
    RESTORED_AFTER_FREEING,
    RESTORED_BEFORE_FREEING,
    Setting,
)

Values = dict[str, Any]

_ALL = (*RESTORED_BEFORE_FREEING, *RESTORED_AFTER_FREEING)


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

    def keep_changes_since(self, before: Values) -> str | None:
        """Makes an import's changes permanent.

        Returns the name of a setting, if any, in which that also keeps a function's earlier change.
        """
        mixed = None
        for name, after in self.read().items():
            if after != before[name]:
                if _builds_on_a_change(self._wanted[name], before[name], after):
                    mixed = name
                self._wanted[name] = _with_change(self._wanted[name], before[name], after)
        return mixed

    def changed(self, settings: Iterable[Setting]) -> list[Setting]:
        changed = []
        for setting in settings:
            try:
                if setting.read() != self._wanted[setting.name]:
                    changed.append(setting)
            except Exception:
                changed.append(setting)
        return changed

    def first_change(self) -> str | None:
        return next((each.name for each in self.changed(_ALL) if not each.changes_by_itself), None)

    def restore(self, setting: Setting) -> bool:
        """Returns whether it could be set back."""
        if setting.write is None:
            return False
        try:
            setting.write(self._wanted[setting.name])
        except Exception:
            return False
        return True


def _builds_on_a_change(wanted: Any, before: Any, after: Any) -> bool:
    if isinstance(wanted, dict):
        return any(after[key] != before.get(key) != wanted.get(key) for key in after)
    return not isinstance(wanted, list) and bool(before != wanted)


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
