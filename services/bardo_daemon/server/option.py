"""An option is a flag of `bardo daemon`, and a key of the file's [daemon] table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from bardo_daemon.common import setting_values

_T = TypeVar("_T")


@dataclass(frozen=True)
class Option(Generic[_T]):
    """An option declares how one setting is written, read and shown."""

    key: str
    metavar: str | None
    help: str
    # It is given the value and the folder that a relative path counts from. It raises ValueError.
    read: Callable[[object, Path], _T]
    default: _T
    # `--check` prints this of each value, so it must leave secrets out.
    show: Callable[[Any], str] = str
    show_absent: str = "off"
    # The flag means this when it is given no value.
    bare_value: str | None = None
    # The flag is an error without the option of this key.
    needs: str | None = None

    @property
    def flag(self) -> str:
        return f"--{self.key.replace('_', '-')}"

    @property
    def may_repeat(self) -> bool:
        return isinstance(self.default, tuple)


def anywhere(read: Callable[[object], _T]) -> Callable[[object, Path], _T]:
    """Adapt the reader of a value that holds no path."""
    return lambda value, _: read(value)


def optional_path(value: object, folder: Path) -> Path | None:
    return setting_values.or_off(lambda one: setting_values.path(one, folder))(value)


def several_paths(value: object, folder: Path) -> tuple[Path, ...]:
    return setting_values.several(lambda one: setting_values.path(one, folder))(value)
