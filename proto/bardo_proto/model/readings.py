"""Everything in a snapshot besides the signals, under the name by which it is explained."""

from operator import attrgetter
from typing import NamedTuple

from bardo_proto.model.signals import Provenance
from bardo_proto.model.snapshot import Snapshot


class Reading(NamedTuple):
    """A reading describes one value of a snapshot, for explaining it."""

    # The snapshot's fields that it accounts for. The first is its value.
    fields: tuple[str, ...]
    meaning: str
    # What to send, where it is absent.
    send: str
    # How it is derived, where it is not reported.
    rule: str | None = None
    always_derived: bool = False


def _reading(fields: str, meaning: str, send: str, rule: str | None = None) -> Reading:
    return Reading(tuple(fields.split()), meaning, send, rule)


def _derived(fields: str, meaning: str, send: str, rule: str) -> Reading:
    return Reading(tuple(fields.split()), meaning, send, rule, always_derived=True)


_MOOD = "daimon.appraisal"
_CLOCKS = "vitality.update"
_TICK = "heartbeat.tick"
READINGS = {
    "pleasure": _reading(
        "pad.pleasure", "Warms and brightens the body, and thickens its bones.", _MOOD
    ),
    "arousal": _reading("pad.arousal", "Sets the pace of everything. High, it brings rain.", _MOOD),
    "dominance": _reading("pad.dominance", "Makes the bones dashed, single or double.", _MOOD),
    "emotion": _reading(
        "emotion face faces face_s past_faces earlier",
        "Sets eyes, colour and bearing. Those of the last ten minutes linger as past faces.",
        _MOOD,
        "The nearest of eight prototypes to the reported mood.",
    ),
    "heartbeat": _derived(
        "heartbeat.period_s heartbeat.beats heartbeat.beating heartbeat.irregular shimmer",
        "Seconds between beats. All ambient motion runs on the same clock, and stops with it.",
        _MOOD,
        "4 s less twice the arousal; irregular above an arousal of 0.7, and in the terminal phase.",
    ),
    "economic": _reading(
        "clocks.economic", "Its credit. As it falls, the margins close in.", _CLOCKS
    ),
    "epistemic": _reading("clocks.epistemic", "Its knowledge. As it falls, words decay.", _CLOCKS),
    "stochastic": _reading(
        "clocks.stochastic", "Its luck. As it falls, the picture tears.", _CLOCKS
    ),
    "vitality": _reading(
        "vitality",
        "Below 0.3, the clocks' symptoms spread to each other.",
        _CLOCKS,
        "σ(10(economic − 0.3)) · σ(8(epistemic − 0.4)) · (1 − 0.3·tick/200,000)",
    ),
    "phase": _reading(
        "phase decline",
        "Sets how much of the body is left.",
        _CLOCKS,
        "From vitality: thriving from 0.7, stable 0.5, conservation 0.3, declining 0.1.",
    ),
    "marker": _reading(
        "tension.kind tension.strength tension.since",
        "The gut's latest feeling. It ripples, and is held as tension until its decision.",
        "daimon.somatic_marker",
        "A startle: from a prediction error of three times its threshold, or from a clock alarm.",
    ),
    "votes": _reading("magi", "The MAGI's votes in the present round.", "magi.vote"),
    "phi": _reading(
        "phi tenor.phi",
        "Its integration: the ring of light around the body.",
        "consciousness.phi_changed, or the events of two of its five parts",
        "The mean of those of its five parts that are not absent.",
    ),
    "regime": _reading("regime", "How the market looks to it.", "heartbeat.market_observation"),
    "tier": _reading(
        "tier", "How hard it is thinking, and so how much the MAGI may interject.", _TICK
    ),
    "tick": _reading("tick", "How many times it has looked at the world.", _TICK),
    "life": _reading(
        "life age_s dead_s cause_of_death simulated",
        "The body gathers from dust at birth, and scatters at death.",
        "lifecycle.booted",
        "Alive, until an event says otherwise.",
    ),
    "credit": _reading("credit", "Its balance.", f"{_CLOCKS} with credit_balance"),
    "projected-end": _reading(
        "ends_in_s ends_by",
        "Seconds until its projected end.",
        _CLOCKS,
        "When the first clock runs out, at its pace over the last quarter of the life.",
    ),
    "run": _derived(
        "run",
        "The open run that most needs a person, or else the latest.",
        "traces, or run and call events",
        "Its status follows from its calls.",
    ),
    "silence": _derived(
        "quiet_s silent",
        "Seconds since its last event. After too many, the heart stops and the colour drains.",
        "any event",
        "The present, less the time of the last event.",
    ),
}


def value_of(seen: Snapshot, name: str) -> float | str | None:
    if name == "marker":
        return seen.tension.kind if seen.tension else None
    if name == "run":
        return seen.run.status if seen.run else None
    if name == "votes":
        votes = seen.magi.votes if seen.magi else ()
        return ", ".join(vote.verdict or "undecided" for vote in votes) or None
    value: float | str | None = attrgetter(READINGS[name].fields[0])(seen)
    return value


def provenance_of(seen: Snapshot, name: str) -> Provenance:
    reading = READINGS[name]
    if value_of(seen, name) is None:
        return "absent"
    if name == "marker":
        return "derived" if seen.tension and seen.tension.derived else "reported"
    if name == "life" and seen.life == "alive" and seen.age_s is None:
        return "derived"
    return "derived" if reading.always_derived or reading.fields[0] in seen.derived else "reported"


def written(value: float | str | None) -> str:
    if not isinstance(value, float):
        return "–" if value is None else str(value)
    # Hidden risk is dangerous at a few parts in a million.
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"
