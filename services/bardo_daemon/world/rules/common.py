"""The table of handlers, and the bounds on what an agent writes."""

from collections.abc import Callable
from typing import Any

from bardo_daemon.common.handler_table import HandlerTable
from bardo_daemon.world.state import Member, WorldState
from bardo_proto.text import golem_name

HANDLERS = HandlerTable[Callable[[WorldState, Member, Any], None]]()
handles = HANDLERS.register
MOST_COUNTED = 2**31 - 1
SOURCES_KEPT = 24


def count(written: int | None) -> int | None:
    return None if written is None else min(max(written, 0), MOST_COUNTED)


def plus(total: int, more: int | None) -> int:
    return min(total + (count(more) or 0), MOST_COUNTED)


def unit(written: float | None) -> float | None:
    return None if written is None else min(max(written, 0.0), 1.0)


def name_of(written: str | int | None) -> str | None:
    return None if written is None else golem_name(written) or None


def keep_latest(table: dict[Any, Any], key: object, value: object, most: int) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]
