"""The overview's one table: what each metaphor stands for, what drives it, and how strongly."""

import math
from typing import Literal, NamedTuple

from bardo_proto.snapshot import Snapshot

# A marker's own way through the body comes first. Only then does it count as held.
_HELD_FROM_S, _HELD_BY_S = 1.0, 1.8


class Driver(NamedTuple):
    """A signal or a reading, with the values at which its metaphor is at 0 and at 1."""

    name: str
    none_at: float
    full_at: float
    # `struck` maps the seconds since the signal last struck, and not its value.
    scale: Literal["linear", "log", "struck"] = "linear"

    def strength(self, seen: Snapshot) -> float | None:
        value, low, high = self._read(seen), self.none_at, self.full_at
        if value is None:
            return None
        if self.scale == "log":
            value, low, high = math.log(max(value, low)), math.log(low), math.log(high)
        return _within((value - low) / (high - low))

    def _read(self, seen: Snapshot) -> float | None:
        if self.name == "vitality":
            return seen.vitality
        if self.name == "marker":
            if (held := seen.tension) is None or held.kind != "negative":
                return None
            share = _within((seen.time - held.since - _HELD_FROM_S) / (_HELD_BY_S - _HELD_FROM_S))
            return held.strength * share or None
        if (level := seen.signals.get(self.name)) is None:
            # The five-part Φ stands in. Low, that is routine and not a scattered mind.
            phi = seen.tenor.phi if self.name == "coherence" else None
            return None if phi is None else max(phi, self.none_at)
        if self.scale == "struck":
            return math.inf if level.struck_s is None else level.struck_s
        return level.value


class Metaphor(NamedTuple):
    phenomenon: str
    # The strongest of them counts.
    drivers: tuple[Driver, ...]
    # Its note when it is faint, and when it is strong. Without the first, it then does not show.
    notes: tuple[str | None, str]
    # Whether a stale body keeps it, as part of how things last were.
    lingers: bool = False


# The five that hold on every screen.
RULES = {
    "dispersal": Metaphor(
        "fragmentation", (Driver("coherence", 0.25, 0.0),), (None, "its mind is scattered"), True
    ),
    "split": Metaphor(
        "contradiction",
        (Driver("agreement-score", 0.65, 0.2),),
        ("timescales agree", "timescales disagree"),
    ),
    "convergence": Metaphor(
        "understanding", (Driver("coherence", 0.25, 0.9),), (None, "its mind is gathered"), True
    ),
    "contraction": Metaphor(
        "danger",
        (Driver("marker", 0.0, 1.0), Driver("hidden-risk", 2e-6, 1.2e-5, "log")),
        ("little danger", "it senses danger"),
        True,
    ),
    "breathing": Metaphor(
        "health", (Driver("vitality", 0.1, 0.6),), ("ragged breath: ailing", "steady breath: well")
    ),
}
METAPHORS = RULES | {
    "river": Metaphor(
        "change of structure",
        (Driver("structure-change-rate", 0.6, 12.0, "log"),),
        ("the market keeps its shape", "the market is changing shape"),
        True,
    ),
    "flash": Metaphor(
        "surprise", (Driver("belief-shift", 1.4, 0.3, "struck"),), (None, "its beliefs jumped")
    ),
    "crack": Metaphor(
        "a break in structure",
        (Driver("feature-count", 3.0, 0.0, "struck"),),
        (None, "the market split or merged"),
    ),
    "flicker": Metaphor(
        "recognition",
        (Driver("pattern-resemblance", 1.2, 0.0, "struck"),),
        (None, "it has felt this before"),
    ),
}


def strength_of(name: str, seen: Snapshot, is_stale: bool) -> float | None:
    """In 0..1, or None if its drivers are all absent, which is not the same as 0."""
    drivers = METAPHORS[name].drivers if METAPHORS[name].lingers or not is_stale else ()
    strongest = None
    for driver in drivers:
        if (strength := driver.strength(seen)) is not None:
            strongest = max(strength, strongest or 0.0)
    return strongest


def strengths_of(seen: Snapshot, is_stale: bool) -> dict[str, float]:
    found = {name: strength_of(name, seen, is_stale) for name in METAPHORS}
    return {name: strength for name, strength in found.items() if strength is not None}


def breath(beats: float | None, health: float | None) -> float:
    """In -1..1. In health it is one even swell to two beats; in sickness, shallow and catching."""
    if beats is None or health is None:
        return 0.0
    ragged = 0.6 * math.sin(beats * 8.3) * math.sin(beats * 2.9) + 0.4 * math.sin(beats * 19.1)
    return health * math.cos(math.pi * beats) + (1 - health) * 0.8 * ragged


def _within(share: float) -> float:
    return min(max(share, 0.0), 1.0)
