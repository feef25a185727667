"""Structs as PySpark gives them to a row function."""

from typing import Any


class Row(tuple[Any, ...]):
    """A tuple whose values can also be had by name, as an item or an attribute."""

    __fields__: list[str]

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Row":
        row = cls(fields.values())
        row.__fields__ = list(fields)
        return row

    def asDict(self, recursive: bool = False) -> dict[str, Any]:  # noqa: N802
        values = map(without_rows, self) if recursive else self
        return dict(zip(self.__fields__, values, strict=True))

    def __getitem__(self, key: Any) -> Any:
        return self.asDict()[key] if isinstance(key, str) else super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("__fields__", ()):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in self.__fields__

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={value!r}' for name, value in self.asDict().items())})"


def without_rows(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, dict):
        return {key: without_rows(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(without_rows, value))
    return value
