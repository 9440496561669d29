"""All that a frame is drawn from, and the timing of a marker's way through the body."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bardo_proto.cues import Decision, Marker, MarkerKind
from bardo_proto.snapshot import Pad, Snapshot
from bardo_viewer.body.palette import Tones, tones_for
from bardo_viewer.history import Entry
from bardo_viewer.lead import LEAD_S

# Gut, chest, limbs, head: each a third of the lead after the last.
GUT_AT_S, CHEST_AT_S, LIMBS_AT_S = 0.0, LEAD_S / 3, 2 * LEAD_S / 3
TYPING_S = LEAD_S / 3
SETTLED_S = 1.5


class Connection(NamedTuple):
    state: Literal["connecting", "up", "lost"]
    lost_s: float | None = None
    recording: bool = True
    waiting_for: str | None = None


class Onset(NamedTuple):
    age_s: float
    strength: float


@dataclass(frozen=True)
class Scene:
    snapshot: Snapshot | None
    connection: Connection
    onsets: dict[MarkerKind, Onset]
    holding: Marker | None
    # Only what has passed the lead's watermark, oldest first.
    entries: list[Entry]
    # The entry that was released last, and how long ago.
    spoken: tuple[int, float] | None
    scrolled_to: int | None
    details: bool

    @property
    def pad(self) -> Pad:
        return self.snapshot.pad if self.snapshot else Pad()

    @property
    def is_stale(self) -> bool:
        """Whether the body shows how things last were, and not how they are."""
        seen = self.snapshot
        return seen is None or self.connection.state != "up" or seen.silent or seen.life == "dead"

    @cached_property
    def tones(self) -> Tones:
        return tones_for(self.pad, self.is_stale)

    @cached_property
    def beats(self) -> float | None:
        """The heart's phase, counted in beats; None while it does not beat."""
        if self.snapshot is None or self.is_stale or not self.snapshot.heartbeat.beating:
            return None
        return self.snapshot.heartbeat.beats

    @cached_property
    def swell(self) -> float:
        """The sine on the heartbeat, in -1..1, highest on the beat."""
        return 0.0 if self.beats is None else math.cos(math.tau * self.beats)

    @cached_property
    def throb(self) -> float:
        """The beat itself, in 0..1: a quick rise, and a slow fall."""
        if self.beats is None:
            return 0.0
        since = self.beats % 1 / 0.07
        return since * math.exp(1 - since)

    @cached_property
    def decision(self) -> Entry | None:
        return next((e for e in reversed(self.entries) if isinstance(e.cue, Decision)), None)

    def reaction(self, kind: MarkerKind, stage_s: float) -> float:
        """How strongly one stage of the body feels a kind of marker now, in 0..1."""
        onset = self.onsets.get(kind)
        if onset is None or not stage_s <= onset.age_s < SETTLED_S:
            return 0.0
        settling = max(onset.age_s - 2 * LEAD_S, 0.0) / (SETTLED_S - 2 * LEAD_S)
        return (0.5 + 0.5 * onset.strength) * (1 - settling) ** 2

    def typed_share(self, entry: int) -> float:
        if self.spoken is None or entry < self.spoken[0]:
            return 1.0
        return min(self.spoken[1] / TYPING_S, 1.0)
