"""The numbers behind the body, each marked as reported, derived or absent."""

from operator import attrgetter
from typing import NamedTuple

from bardo_proto.snapshot import Snapshot


class Reading(NamedTuple):
    field: str
    meaning: str
    # What to send, where it is absent.
    event: str


_MOOD, _CLOCKS = "daimon.appraisal", "vitality.update"
READINGS = {
    "pleasure": Reading(
        "pad.pleasure", "Warms and brightens the body, and thickens its bones.", _MOOD
    ),
    "arousal": Reading("pad.arousal", "Sets the pace of everything. High, it brings rain.", _MOOD),
    "dominance": Reading("pad.dominance", "Makes the bones dashed, single or double.", _MOOD),
    "emotion": Reading(
        "emotion",
        "Sets eyes, colour and bearing. Unless named, it is the nearest of eight to the mood.",
        _MOOD,
    ),
    "heartbeat s": Reading(
        "heartbeat.period_s", "Seconds between beats: 4 less twice the arousal.", _MOOD
    ),
    "economic": Reading(
        "clocks.economic", "Its credit. As it falls, the margins close in.", _CLOCKS
    ),
    "epistemic": Reading("clocks.epistemic", "Its knowledge. As it falls, words decay.", _CLOCKS),
    "stochastic": Reading(
        "clocks.stochastic", "Its luck. As it falls, the picture tears.", _CLOCKS
    ),
    "vitality": Reading(
        "vitality",
        "Unless reported, it follows from age and the first two clocks. Below 0.3, they spread.",
        _CLOCKS,
    ),
    "phase": Reading(
        "phase",
        "Sets how much of the body is left. Unless reported, it follows from vitality.",
        _CLOCKS,
    ),
    "Φ": Reading(
        "phi", "Its integration. High, it draws the cloud together.", "consciousness.phi_changed"
    ),
    "regime": Reading("regime", "How the market looks to it.", "heartbeat.market_observation"),
    "tier": Reading(
        "tier", "How hard it is thinking, and so how much the MAGI may interject.", "heartbeat.tick"
    ),
    "tick": Reading("tick", "How many times it has looked at the world.", "heartbeat.tick"),
}


def value_and_origin(seen: Snapshot, name: str) -> tuple[str, str]:
    field = READINGS[name].field
    value = attrgetter(field)(seen)
    if value is None:
        return "–", "absent"
    origin = "derived" if field in (*seen.derived, "heartbeat.period_s") else "reported"
    return f"{value:.2f}" if isinstance(value, float) else str(value), origin
