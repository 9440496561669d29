"""What the fold keeps true of a state, and viewers rely on. One from a file must prove it."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import get_args

from msgspec import Struct
from msgspec.structs import asdict

from bardo_daemon.golem.crossfade import Blend
from bardo_daemon.golem.ease import Ease
from bardo_daemon.golem.heartbeat import Heart
from bardo_daemon.golem.mind_level_state import Sleep
from bardo_daemon.golem.mortality import PHASE_FLOORS
from bardo_daemon.golem.signal_values import FAMILIES
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.atlas.cathedral_streams import Cost, Current, PheromoneReading
from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.knowledge import LORE_KINDS, Lore
from bardo_proto.model.atlas.thought import SPECIALISTS, STEPS, Percept, Step, Voice
from bardo_proto.model.cues import Cue, Marker
from bardo_proto.model.snapshot import AXES, VOICES, Emotion, Vote

_LATEST_TIME = 1e11
_MOST = 2**62
# Easing may round a hair past the end of a range.
_UNIT = 1.000001
_SHARE = (-1e-6, _UNIT)
_SIGNED = (-_UNIT, _UNIT)
_SECONDS = (0, 100 * _LATEST_TIME)
_GAUGES = dict.fromkeys(AXES, _SIGNED) | {"decline": (-1e-6, len(PHASE_FLOORS) - 2 + _UNIT)}
_MEASURES = {"confidence before": _SHARE, "confidence after": _SHARE}
# What viewers draw without a second look, wherever in a state it is found.
_RANGES: dict[type, dict[str, tuple[float, float]]] = {
    GolemState: {"born_at": _SECONDS},
    Heart: {"shimmer": (-1, _SECONDS[1])},
    Sleep: {"waking": _SHARE},
    Episode: {"since": _SECONDS, "until": _SECONDS},
    Marker: {"strength": _SHARE, "valence": _SIGNED},
    Vote: {"confidence": _SHARE},
    Step: {"time": _SECONDS},
    Voice: {"confidence": _SHARE, "time": _SECONDS},
    Percept: {"salience": _SHARE, "time": _SECONDS},
    Lore: {"confidence": _SHARE, "time": _SECONDS},
    PheromoneReading: {"value": _SHARE, "time": _SECONDS},
    Cost: {"value": (0, math.inf)},
    Current: {
        "volatility": _SHARE,
        "agitation": _SHARE,
        "travelled": _SECONDS,
        "lasts_s": _SECONDS,
    },
}
_WORDS: dict[type, dict[str, tuple[str, ...]]] = {
    Vote: {"voice": VOICES},
    Step: {"step": STEPS},
    Percept: {"specialist": SPECIALISTS},
    Lore: {"kind": LORE_KINDS},
}


def require_possible(state: GolemState) -> None:
    """Raise ValueError. It asks no more than it must, since a base state cannot be made again."""
    heart = state.heart
    points = state.chart.points
    eases = [heart.arrhythmia, *state.eased.values()]
    easings: list[Ease | Blend] = [*eases, *filter(None, [state.face, state.magi.layout])]
    easings += state.inner.running.easings()
    times = [state.heard_at, heart.since, *(easing.since for easing in easings)]
    times += [point.time for point in points]
    times += [vote.time for vote in state.magi.votes.values()]
    arousal = state.eased.get("arousal")
    running = state.inner.running
    shares = [heart.arrhythmia, *running.integration.parts.values(), running.sleep.entropy]
    gauges = [(ease, _GAUGES.get(name, _SHARE)) for name, ease in state.eased.items()]
    gauges += [(ease, _SHARE) for ease in shares if ease]
    faces = [state.face.current, *state.face.start] if state.face else []
    episodes = state.inner.episodes
    waiting = state.inner.recital.waiting
    measures = [pair for episode in episodes.values() for pair in episode.levels.items()]
    holds = {
        "a time": all(0 <= time <= state.time <= _LATEST_TIME for time in times)
        and all(a.time <= b.time for a, b in pairwise(points)),
        "a count": all(0 <= n <= _MOST for n in _counts(state)),
        "a rate": all(1e-6 < easing.rate < 1e6 for easing in easings),
        "a gauge": all(_is_within(n, span) for e, span in gauges for n in (e.start, e.target)),
        "the heart": abs(heart.beats) < 1e12 and (arousal is None or arousal.since <= heart.since),
        "a signal": state.recorded.keys() <= FAMILIES.keys()
        and state.reported.keys() <= state.set_by.keys(),
        "the mood": len(state.eased.keys() & AXES) in (0, len(AXES)),
        "the council": bool(state.magi.dissents) or not state.magi.decided,
        "a measure": all(_is_within(n, _MEASURES.get(m, (-_MOST, _MOST))) for m, n in measures),
        "jamais vu": "jamais-vu" not in episodes or len(episodes["jamais-vu"].words) > 1,
        "a fragment": waiting is None or bool(waiting.words),
        "the face": set(faces) <= set(get_args(Emotion)),
    }
    for what, is_possible in holds.items():
        if not is_possible:
            raise ValueError(f"{what} is out of range")
    require_storable(filter(None, [state.speech.latest]))
    require_showable(state)


def require_storable(cues: Iterable[Cue]) -> None:
    if not all(0 <= n <= _MOST for cue in cues for n in (cue.position, cue.entry)):
        raise ValueError("a position is out of range")


def require_showable(part: object) -> None:
    if isinstance(part, Struct):
        for name, span in _RANGES.get(type(part), {}).items():
            if not _is_within(getattr(part, name), span):
                raise ValueError(f"a value of `{name}` is out of range")
        for name, words in _WORDS.get(type(part), {}).items():
            if getattr(part, name) not in words:
                raise ValueError(f"a value of `{name}` is unknown")
        part = asdict(part)
    if isinstance(part, dict | list | tuple):
        for inner in part.values() if isinstance(part, dict) else part:
            if not isinstance(inner, float | int | str):
                require_showable(inner)


def _is_within(number: float | None, span: tuple[float, float]) -> bool:
    return number is None or span[0] <= number <= span[1]


def _counts(state: GolemState) -> Iterator[int]:
    """Give all that the fold counts up, and could count past what can be packed."""
    inner = state.inner
    running = state.inner.running
    knowledge = state.inner.knowledge
    fit = running.fit
    territory = running.territory
    yield from (state.position, state.events, state.clamped)
    yield from (seen.count for seen in state.senses.seen.values())
    yield from (inner.survivals, inner.recital.turns, running.sleep.dream.count)
    yield from (fit.decisions, fit.streak, fit.over, fit.even, fit.under)
    yield from (territory.sightings, territory.elsewhere, knowledge.unlisted)
    yield from (entry.contradictions for entry in knowledge.entries.values())
    yield from (skill.uses for skill in knowledge.skills.values())
