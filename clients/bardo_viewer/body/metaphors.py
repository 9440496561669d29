"""The overview's one table: what each metaphor stands for, what drives it, and how strongly."""

import math
from typing import Literal, NamedTuple

from bardo_proto.model.snapshot import Snapshot

# A marker's own way through the body comes first. Only then does it count as held.
_HELD_FROM_S = 1.0
_HELD_BY_S = 1.8


class Driver(NamedTuple):
    """A driver is a signal or a reading, with the values at which its metaphor is at 0 and at 1."""

    name: str
    none_at: float
    full_at: float
    # `struck` maps the seconds since the signal last struck, and not its value.
    scale: Literal["linear", "log", "struck"] = "linear"


def _strength(driver: Driver, seen: Snapshot) -> float | None:
    name, low, high, scale = driver
    if name == "vitality":
        value = seen.vitality
    elif name == "marker":
        value = _held_warning(seen)
    elif (level := seen.signals.get(name)) is None:
        # The five-part Φ stands in. Low, that is routine and not a scattered mind.
        phi = seen.tenor.phi if name == "coherence" else None
        value = None if phi is None else max(phi, low)
    elif scale == "struck":
        value = math.inf if level.struck_s is None else level.struck_s
    else:
        value = level.value
    if value is None:
        return None
    if scale == "log":
        value = math.log(max(value, low))
        low = math.log(low)
        high = math.log(high)
    return _within((value - low) / (high - low))


def _held_warning(seen: Snapshot) -> float | None:
    if (held := seen.tension) is None or held.kind != "negative":
        return None
    share = _within((seen.time - held.since - _HELD_FROM_S) / (_HELD_BY_S - _HELD_FROM_S))
    return held.strength * share or None


class Metaphor(NamedTuple):
    """A metaphor is one thing in the overview that stands for its drivers."""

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


def strengths_of(
    seen: Snapshot, is_stale: bool, metaphors: dict[str, Metaphor] = METAPHORS
) -> dict[str, float]:
    """Give each metaphor's strength, in 0..1.

    One whose drivers are all absent is left out, which is not the same as 0.
    """
    found: dict[str, float] = {}
    for name, (_, drivers, _, lingers) in metaphors.items():
        for driver in drivers if lingers or not is_stale else ():
            if (strength := _strength(driver, seen)) is not None and strength >= found.get(name, 0):
                found[name] = strength
    return found


def breath(beats: float | None, health: float | None) -> float:
    """Give the breath, in -1..1.

    In health it is one even swell to two beats; in sickness, shallow and catching.
    """
    if beats is None or health is None:
        return 0.0
    ragged = 0.6 * math.sin(beats * 8.3) * math.sin(beats * 2.9) + 0.4 * math.sin(beats * 19.1)
    return health * math.cos(math.pi * beats) + (1 - health) * 0.8 * ragged


def _within(share: float) -> float:
    return 0.0 if share < 0 else 1.0 if share > 1 else share
