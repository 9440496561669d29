"""The stored form of a base state. Unlike a checkpoint it cannot be rebuilt, so it must last."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec

from bardo_daemon.golem.state import GolemState
from bardo_daemon.golem.state_validation import require_possible, require_showable, require_storable
from bardo_proto.errors import BardoError
from bardo_proto.model.cues import Cue
from bardo_proto.wire import BaseState

STATE_VERSION = 1
# MIGRATIONS[n] turns the JSON of version n into that of version n + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}

_MEMORIES = ("senses", "inner", "speech", "magi", "chart", "work")
_UNREADABLE = (msgspec.DecodeError, ValueError, OverflowError, RecursionError)
_T = TypeVar("_T")


def freeze(state: GolemState, history: Sequence[Cue] = (), time: float = 0.0) -> BaseState:
    """Freeze as JSON, so that the agent's words can be found and redacted like an event's."""
    encode = msgspec.json.encode
    where = (state.golem, state.position, max(time, state.time))
    return BaseState(*where, STATE_VERSION, encode(state), encode(history))


def history_of(base: BaseState) -> list[Cue]:
    try:
        history = _packable(msgspec.json.decode(base.history, type=list[Cue]))
        require_storable(history)
        require_showable(history)
        return history
    except _UNREADABLE as error:
        raise BardoError(f"the base state of {base.golem} is damaged: {error}") from None


def thaw(base: BaseState, in_outline: bool = False) -> GolemState:
    """An outline lacks the memories, which are most of a state and nothing to the world."""
    if base.version > STATE_VERSION:
        raise BardoError(f"the base state of {base.golem} is from a newer Bardo: upgrade Bardo")
    try:
        written = base.state
        for version in range(base.version, STATE_VERSION):
            written = msgspec.json.encode(MIGRATIONS[version](msgspec.json.decode(written)))
        if in_outline:
            parts = msgspec.json.decode(written, type=dict[str, msgspec.Raw])
            written = msgspec.json.encode({k: v for k, v in parts.items() if k not in _MEMORIES})
        state = _packable(msgspec.json.decode(written, type=GolemState))
        state.golem = base.golem  # an envelope may have been edited to rename it
        require_possible(state)
        return state
    except (*_UNREADABLE, KeyError) as error:
        raise BardoError(f"the base state of {base.golem} is damaged: {error}") from None


def _packable(value: _T) -> _T:
    """JSON holds integers that neither the wire nor the caches can."""
    msgspec.msgpack.encode(value)
    return value
