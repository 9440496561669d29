"""Sorting events into the few kinds that a person filters by, and putting them into words."""

from functools import cache
from typing import get_args

import msgspec

from bardo_daemon.golem.run_event_words import run_event_words
from bardo_proto.events import (
    Event,
    Unknown,
    bardo_additions,
    catalogue,
    consciousness,
    runs,
    runtime_snapshot,
)
from bardo_proto.events.base import Spelled
from bardo_proto.model.cues import Cue, Decision, Marker, Notice
from bardo_proto.model.log_browsing import EventKind, Notable

KINDS: dict[type, EventKind] = {
    bardo_additions.DecisionMade: "decision",
    bardo_additions.DecisionToken: "decision",
    bardo_additions.DecisionReply: "decision",
    catalogue.InferenceEnd: "decision",
    catalogue.DaimonSomaticMarker: "marker",
    bardo_additions.MagiVote: "vote",
    bardo_additions.DecisionOutcome: "outcome",
    catalogue.DaimonAppraisal: "mood",
    catalogue.DaimonEmotionalShift: "mood",
    catalogue.VitalityUpdate: "clock",
    runtime_snapshot.GolemSnapshot: "clock",
    catalogue.VitalityPhaseTransition: "turn",
    consciousness.PhiChanged: "mood",
}
# Any other type that we know is filed by the first part of its name.
_FAMILIES: dict[EventKind, tuple[str, ...]] = {
    "run": ("run",),
    "call": ("call", "tool", "llm", "inference", "trace", "permit"),
    "thought": ("mind", "workspace", "heartbeat", "clock", "context", "cortical", "extension"),
    "memory": ("grimoire", "hermes"),
    "dream": ("dream",),
    "market": ("market", "marketplace", "trading", "prediction"),
    "social": ("clade", "coordination", "necrocracy"),
    "clock": ("mortality", "vitality", "death", "lifecycle"),
    "mood": ("daimon", "consciousness"),
}
# Above those of `Notable`, so that one number can hold both.
KIND_BITS: dict[EventKind, int] = {
    kind: 1 << bit for bit, kind in enumerate(get_args(EventKind), start=16)
}
_NOTABLE = {str(flag.name).lower(): flag.value for flag in Notable}
_ENVELOPE = frozenset(Event.__struct_fields__) - {"tick"}


def kind_of(event: Spelled, cue: Cue | None = None) -> EventKind:
    """An event that startles, or that tips the phase, counts as what it brought about."""
    if cue and isinstance(cue, Marker | Notice):
        return "marker" if isinstance(cue, Marker) else "turn"
    return "decision" if isinstance(cue, Decision) else kind_of_type(type(event))


@cache
def kind_of_type(event: type[Spelled]) -> EventKind:
    family = str(event.__struct_config__.tag).partition(".")[0]
    found = (kind for kind, families in _FAMILIES.items() if family in families)
    return KINDS.get(event) or next(found, "other")


def notable_in(cue: Cue | None) -> int:
    if isinstance(cue, Marker | Notice):
        return _NOTABLE[cue.kind if isinstance(cue, Marker) else cue.topic]
    return 0


def words_of(cue: Cue) -> str | None:
    return cue.situation if isinstance(cue, Marker) else getattr(cue, "text", None)


def describe(event: Spelled) -> str | None:
    """Give its type and every field that it gave, in full.

    Give None if the type is not one of ours.
    """
    if isinstance(event, Unknown):
        return None
    if isinstance(event, runs.RunEvent) and (words := run_event_words(event)):
        return words
    fields = (
        f"{name.rstrip('_')} {_written(value)}"
        for name in _own_fields(type(event))
        if (value := getattr(event, name)) is not None and value is not msgspec.UNSET
    )
    return " · ".join([str(event.__struct_config__.tag or type(event).__name__), *fields])


@cache
def _own_fields(kind: type[Spelled]) -> list[str]:
    names = [name for name in kind.__struct_fields__ if name not in _ENVELOPE]
    return sorted(names, key=lambda name: name == "tick")


def _written(value: object) -> str:
    return f"“{value}”" if isinstance(value, str) else msgspec.json.encode(value).decode()
