"""The stored form of a base state. Unlike a checkpoint it cannot be rebuilt, so it must last."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from bardo_daemon.core.state import GolemState
from bardo_proto.cues import Cue
from bardo_proto.errors import BardoError
from bardo_proto.wire import BaseState

STATE_VERSION = 1
# MIGRATIONS[n] turns the JSON of version n into that of version n + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}


def freeze(state: GolemState, history: Sequence[Cue] = (), time: float = 0.0) -> BaseState:
    """As JSON, so that the agent's words in it can be found and redacted like an event's."""
    encode, where = msgspec.json.encode, (state.golem, state.position, max(time, state.time))
    return BaseState(*where, STATE_VERSION, encode(state), encode(history))


def history_of(base: BaseState) -> list[Cue]:
    try:
        return msgspec.json.decode(base.history, type=list[Cue])
    except msgspec.DecodeError as error:
        raise BardoError(f"the base state of {base.golem} is damaged: {error}") from None


def thaw(base: BaseState) -> GolemState:
    if base.version > STATE_VERSION:
        raise BardoError(f"the base state of {base.golem} is from a newer Bardo: upgrade Bardo")
    try:
        fields = msgspec.json.decode(base.state)
        for version in range(base.version, STATE_VERSION):
            fields = MIGRATIONS[version](fields)
        return msgspec.convert(fields, GolemState)
    except (msgspec.DecodeError, KeyError) as error:
        raise BardoError(f"the base state of {base.golem} is damaged: {error}") from None
