"""Redacting a base state, where the fold has reshaped the agent's words and numbers."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.state import GolemState
from bardo_daemon.share.patterns import Patterns
from bardo_daemon.share.streamed_secrets import Found
from bardo_daemon.store.base_state import STATE_VERSION, history_of, thaw
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.cues import MarkerKind
from bardo_proto.model.snapshot import VOICES

# These hold Bardo's own words, which it must be able to read again.
OWN_WORDS = {"cue", "kind", "topic", "derived_by", "life", "face", "past_faces", "layout", "voice"}
OWN_WORDS |= {"panel", "step", "specialist", "ending"}
OWN_WORDS |= {"stage", "pattern", "status"}
# Positions, and what Bardo worked out itself.
OWN_TABLES = {"set_by", "recorded", "recital", "parts"}
# Tables whose keys are the agent's words.
AGENT_KEYS = {"awaited", "entries", "skills"}
# These hold the agent's numbers. Outside the signals, the rest are times, positions and gauges.
_AGENT_NUMBERS = {"tick", "credit", "value", "valence", "confidence", "salience", "convened_tick"}
_AGENT_NUMBERS |= {"exposure", "positions", "generation"}
# So do these, which cannot be absent: they go back to 0.
_AGENT_COUNTS = {"retrievals", "most_retrieved"}
# In a sense it is the other way round: every number but these may be the agent's.
_PLACES = {"position", "time"}
_OWN_VALUES = {*VOICES, *get_args(MarkerKind)}


class _Indispensable(Exception):
    """A number matches, and what holds it would mean something else without it."""


class BaseStateRedactor:
    """This redacts a base state, in which the fold has reshaped words and numbers."""

    def __init__(self, patterns: Patterns, streamed: Found, rename: Callable[[str], str]) -> None:
        self._patterns = patterns
        self._streamed = streamed
        self._rename = rename
        self.emptied_senses: set[str] = set()
        self._has_new_names = False

    def redact(self, base: wire.BaseState) -> wire.BaseState:
        state = thaw(base)
        matches = self._patterns.matches
        self._drop_reported(state)
        spared = {"senses": self._senses(state.senses), "reported": state.reported}
        rest = msgspec.to_builtins(replace(state, senses=Senses(), reported={}))
        blotted = replace(
            base,
            version=STATE_VERSION,
            state=msgspec.json.encode(self._folded(rest, base.golem) | spared),
            history=msgspec.json.encode(
                self._folded(msgspec.json.decode(base.history), base.golem)
            ),
        )
        if self._patterns.matches == matches and not self._has_new_names:
            return base
        try:
            thaw(blotted)
            history_of(blotted)
        except BardoError:
            raise BardoError(
                "--redact would destroy a number that the opening state needs: narrow the pattern"
            ) from None
        return blotted

    def _folded(self, value: Any, golem: str, key: str = "") -> Any:
        if key in OWN_WORDS or key in OWN_TABLES:
            return value
        if key == "golem":
            self._has_new_names |= self._rename(value) != value
            return self._rename(value)
        if key == "levels":  # an episode's measures
            return {name: size for name, size in value.items() if not self._is_secret(size)}
        if key in _AGENT_COUNTS:
            return 0 if self._is_secret(value) else value
        if key in AGENT_KEYS:
            return {self._folded(id, golem): self._folded(v, golem) for id, v in value.items()}
        if isinstance(value, dict):
            return {k: self._folded(v, golem, k) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._folded(inner, golem) for inner in value]
        if isinstance(value, str):
            found = [*self._streamed.get((golem, value), ()), *self._patterns.find_folded(value)]
            return self._patterns.blot(value, found)
        return None if key in _AGENT_NUMBERS and self._is_secret(value) else value

    def _drop_reported(self, state: GolemState) -> None:
        """A signal goes with its trail, since its easing would give an earlier value away."""
        for name in {*state.reported, *state.reported_trails}:
            latest = [state.reported[name].value] if name in state.reported else []
            if any(map(self._is_secret, [*latest, *state.reported_trails.get(name, ())])):
                state.reported.pop(name, None)
                state.reported_trails.pop(name, None)

    def _senses(self, senses: Senses) -> Senses:
        """One that cannot do without a match is emptied: its signals are absent, and not wrong."""
        kept = {}
        for name in Senses.__struct_fields__:
            sense = getattr(senses, name)
            try:
                if name != "seen":
                    kept[name] = msgspec.convert(
                        msgspec.to_builtins(self._sensed(sense)), type(sense)
                    )
            except (_Indispensable, msgspec.ValidationError):
                self.emptied_senses.add(name)
        return Senses(**kept, seen={name: s for name, s in senses.seen.items() if name in kept})

    def _sensed(self, value: Any) -> Any:
        """Only a struct's fields are named by Bardo. A table's keys are the agent's."""
        if isinstance(value, Struct):
            fields = asdict(value).items()
            return replace(
                value,
                **{name: self._sensed(inner) for name, inner in fields if name not in _PLACES},
            )
        if isinstance(value, dict):
            return {
                self._sensed(key): self._sensed(inner)
                for key, inner in value.items()
                if not self._is_secret(inner)
            }
        if isinstance(value, list | tuple | set | frozenset):
            return [self._sensed(inner) for inner in value]
        if isinstance(value, str) and value not in _OWN_VALUES:
            return self._patterns.blot(value, self._patterns.find_folded(value))
        if self._is_secret(value):
            raise _Indispensable
        return value

    def _is_secret(self, value: object) -> bool:
        """Judge a number, whose spelling the fold has lost. A match is counted."""
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not (is_number and self._patterns.hits):
            return False
        short = repr(value)
        for text in (short, short.removesuffix(".0"), f"{Decimal(short):f}", f"{value:.2f}"):
            if found := self._patterns.find(text):
                self._patterns.blot(text, found)
                return True
        return False
