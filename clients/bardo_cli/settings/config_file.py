"""The TOML file of settings: its tables, and what to say of a wrong name."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from bardo_daemon.common.setting_values import advice
from bardo_proto.errors import BardoError

TABLES = ("viewer", "daemon", "traces", "alert")
_T = TypeVar("_T")


def read_tables(path: Path) -> dict[str, Any]:
    """Each reader checks the keys of its own table, so a fault in another does not stop it."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BardoError(f"{path} is not valid TOML: {error}") from None
    for name, table in tables.items():
        is_array = isinstance(table, list) and all(isinstance(item, dict) for item in table)
        if name == "alert":
            if not is_array:
                raise BardoError(f"{path}: each alert must be a table, headed [[alert]]")
        elif name in TABLES:
            if not isinstance(table, dict):
                raise BardoError(f"{path}: {name} must be a table, headed [{name}]")
        elif isinstance(table, dict) or (table and is_array):
            raise BardoError(f"{path}: unknown table [{name}]; {advice(name, TABLES)}")
        else:
            raise BardoError(f"{path}: the key {name} needs a table, such as [viewer] or [daemon]")
    return tables


def check_keys(table: Mapping[str, Any], known: Collection[str], where: str, path: Path) -> None:
    for key in table:
        if key not in known:
            raise BardoError(f"{path}: unknown key {key} in {where}; {advice(key, known)}")


def checked(read: Callable[[Any], _T], value: object, where: str) -> _T:
    try:
        return read(value)
    except (ValueError, BardoError) as error:
        raise BardoError(f"{where}: {error}") from None
