"""What the fold keeps true of a state, and sampling relies on. One from a file must prove it."""

from itertools import pairwise
from typing import get_args

from bardo_daemon.core.blend import Blend
from bardo_daemon.core.derived import FAMILIES
from bardo_daemon.core.ease import Ease
from bardo_daemon.core.state import GolemState
from bardo_proto.snapshot import AXES, Emotion

_LATEST_TIME = 1e11
_MOST = 2**62
# Easing may round a hair past the end of a range.
_UNIT = 1.000001


def require_possible(state: GolemState) -> None:
    """Raises ValueError. It asks no more than it must, since a base state cannot be made again."""
    heart, points = state.heart, state.chart.points
    eases = [heart.arrhythmia, *state.eased.values()]
    easings: list[Ease | Blend] = [*eases, *filter(None, [state.face, state.magi.layout])]
    easings += state.inner.running.easings()
    times = [state.heard_at, heart.since, *(easing.since for easing in easings)]
    times += [point.time for point in points]
    times += [vote.time for vote in state.magi.votes.values()]
    within_unit = [heart.arrhythmia, *filter(None, [state.eased.get("arousal")])]
    faces = [state.face.current, *state.face.start] if state.face else []
    current, waiting = state.inner.supply.current, state.inner.recital.waiting
    holds = {
        "a time": all(0 <= time <= state.time <= _LATEST_TIME for time in times)
        and all(a.time <= b.time for a, b in pairwise(points)),
        "a count": all(0 <= n <= _MOST for n in (state.position, state.events, state.clamped)),
        "a rate": all(1e-6 < easing.rate < 1e6 for easing in easings),
        "the heart": all(max(abs(e.start), abs(e.target)) <= _UNIT for e in within_unit)
        and abs(heart.beats) < 1e12
        and all(ease.since <= heart.since for ease in within_unit[1:]),
        "a signal": state.recorded.keys() <= FAMILIES.keys()
        and state.reported.keys() <= state.set_by.keys(),
        "the mood": len(state.eased.keys() & AXES) in (0, len(AXES)),
        "the council": bool(state.magi.dissents) or not state.magi.decided,
        "the market": all(0 <= n <= _UNIT for n in (current.volatility, current.agitation)),
        "a fragment": waiting is None or bool(waiting.words),
        "the face": set(faces) <= set(get_args(Emotion)),
    }
    for what, is_possible in holds.items():
        if not is_possible:
            raise ValueError(f"{what} is out of range")
