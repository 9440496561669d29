"""Taking the agent's earlier words out of the state with which a range opens.

Every string is withheld unless it is known to be harmless, so a new field is safe by default.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.share.base_state_redaction import AGENT_KEYS, OWN_TABLES, OWN_WORDS
from bardo_daemon.store.base_state import STATE_VERSION, history_of, thaw
from bardo_daemon.store.history_reader import meaning_of
from bardo_proto import wire
from bardo_proto.model.cues import Marker

STAND_IN = "[earlier]"
# These short labels say how the Golem stands during the range, whenever they were reported.
_CONDITION = {"golem", "tier", "regime", "regimes", "emotion", "phase", "earlier", "verdict"}
_KEPT = OWN_WORDS | OWN_TABLES | _CONDITION | {"appraised"}
# Other strings are names and ids, which must stay apart.
_PROSE = {"text", "situation", "reply", "relics", "cause_of_death", "lesson", "trigger"}
_PROSE |= {"title", "why", "last_error", "caveat"}


class Withholder:
    """This takes earlier words out of base states, but for names that the range itself holds."""

    def __init__(self, items: Iterable[wire.Item]) -> None:
        earlier: set[str] = set()
        self._in_range: set[str] = set()
        self._names: dict[str, str] = {}

        def note(text: str, _: str) -> str:
            earlier.add(text)
            return text

        for item in items:
            if isinstance(item, wire.BaseState):
                _rewritten([thaw(item), history_of(item)], "", note)
            elif not earlier:
                break
            elif isinstance(item, wire.Row) and (decoded := meaning_of(item)):
                words = _as_folded(msgspec.to_builtins(decoded.event))
                self._in_range |= earlier.intersection(words)

    def withhold(self, item: wire.Item) -> wire.Item:
        if not isinstance(item, wire.BaseState):
            return item
        # A marker may still be making its way through the body.
        markers = [cue for cue in history_of(item) if isinstance(cue, Marker)]
        state, history = map(msgspec.json.encode, _rewritten([thaw(item), markers], "", self._word))
        return replace(item, version=STATE_VERSION, state=state, history=history)

    def _word(self, text: str, field: str) -> str:
        if not text or text in self._in_range:
            return text
        if field in _PROSE:
            return STAND_IN
        return self._names.setdefault(text, f"[earlier {len(self._names) + 1}]")


def _rewritten(value: Any, field: str, rewrite: Callable[[str, str], str]) -> Any:
    if field in _KEPT:
        return value
    if isinstance(value, str):
        return rewrite(value, field)
    if isinstance(value, Struct):
        return replace(value, **{k: _rewritten(v, k, rewrite) for k, v in asdict(value).items()})
    if isinstance(value, dict):
        keys = [rewrite(key, field) for key in value] if field in AGENT_KEYS else value
        return {k: _rewritten(v, "", rewrite) for k, v in zip(keys, value.values(), strict=True)}
    if isinstance(value, list | tuple):
        return [_rewritten(inner, field, rewrite) for inner in value]
    return value


def _as_folded(value: Any) -> Iterator[str | None]:
    """Give each of an event's words in the forms that the fold may keep."""
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _as_folded(inner)
    elif isinstance(value, str | int):
        yield from (safe_labels.phrase(value), safe_labels.label(str(value)))
