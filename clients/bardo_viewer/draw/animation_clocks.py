"""A drawing reads the scene's clocks through these, which stand still without motion."""

import math
from typing import NamedTuple

from bardo_proto.model.atlas.episode import Episode
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import Turn, step_of

# Older than any animation, and small enough to do sums with.
LONG_AGO_S = 1e6
_STEPS_PER_S = 20


class MotionInputs(NamedTuple):
    """These are all that moving work takes from a scene.

    They hold for a step, as does the drawing.
    """

    clock: float
    # None without motion, when everything has already arrived.
    time: float | None

    def age_of(self, time: float) -> float:
        return LONG_AGO_S if self.time is None else self.time - time


def motion_inputs(scene: Scene, turn: Turn, quick_until: float = -math.inf) -> MotionInputs:
    """Until that time something is too quick for steps, and moves in every frame."""
    began = step_time(scene, turn)
    time = None if began is None else max(began, min(scene.time, quick_until))
    return MotionInputs(clock_of(scene, turn), time)


def time_of(scene: Scene) -> float | None:
    """Give None without motion, when everything has already arrived."""
    return scene.time if scene.moves and not scene.is_stale else None


def step_time(scene: Scene, turn: Turn) -> float | None:
    """Say when the turn's step began."""
    time = time_of(scene)
    return None if time is None else round(time - turn.began_before(time, _STEPS_PER_S), 3)


def clock_of(scene: Scene, turn: Turn = Turn.BODY) -> float:
    """Give ambient time, small enough for single precision. Rates that are tenths wrap unseen."""
    return 0.0 if scene.is_stale else step_of(scene, turn).shimmer % (100 * math.tau)


def age_of(scene: Scene, time: float) -> float:
    """Without motion, everything has already arrived."""
    return scene.time - time if scene.moves and not scene.is_stale else LONG_AGO_S


def seconds_left(scene: Scene, episode: Episode) -> float:
    """Without motion, nothing is on its way out."""
    has_end = episode.until and scene.moves and not scene.is_stale
    return (episode.until or 0) - scene.time if has_end else LONG_AGO_S


def staggered(times: list[float], gap_s: float) -> list[float]:
    """What happened within milliseconds is shown one after another."""
    turns = []
    turn = -math.inf
    for time in times:
        turns.append(turn := max(time, turn + gap_s))
    return turns
