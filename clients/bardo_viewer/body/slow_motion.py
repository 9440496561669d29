"""Slow motion goes in steps too small to see, and the parts of the body take them in turns.

A part is drawn for the moment at which its step began, so its drawing can be kept until the next,
and no frame pays for every part. That moment is worked out from the scene alone.
"""

import math

from bardo_viewer.body.cache_keys import Turn, coarse
from bardo_viewer.body.scene import MotionStep, Scene

__all__ = ["MotionStep", "Turn", "health_of", "step_of", "wrapped"]

# Coarse enough that working back from any frame of a step nearly always gives the same.
_SHIMMER_GRAINS = 40
_BEAT_GRAINS = 160


_AT_REST = MotionStep(1.0, None)


def step_of(scene: Scene, turn: Turn) -> MotionStep:
    steps = scene.steps
    if turn not in steps:
        steps[turn] = _worked_back(scene, turn)
    return steps[turn]


def _worked_back(scene: Scene, turn: Turn) -> MotionStep:
    seen = scene.snapshot
    shimmer = scene.shimmer
    beats = scene.beats
    if scene.view.low_bandwidth:  # slow motion is most of the bytes
        return _AT_REST
    if seen is None or scene.is_stale or not scene.moves:
        return MotionStep(shimmer, beats)
    since_s = scene.into_step(turn)
    # A shimmer that a mechanism has set outright has no known rate, and cannot be worked back.
    if scene.clock:
        shimmer = scene.clock(round(seen.time - since_s, 3))
    elif shimmer == seen.shimmer:
        shimmer -= since_s * _shimmer_rate(scene)
    if beats is not None and beats == seen.heartbeat.beats and seen.heartbeat.period_s:
        beats -= since_s / seen.heartbeat.period_s
    return MotionStep(coarse(shimmer, _SHIMMER_GRAINS), beats and coarse(beats, _BEAT_GRAINS))


def _shimmer_rate(scene: Scene) -> float:
    """Say how fast the daemon's clock of ambient motion runs."""
    arousal = scene.mood.arousal
    return 1 + 0.75 * arousal + 0.25 * arousal * arousal


def wrapped(shimmer: float) -> float:
    """Wrap a clock, so that it is small enough for single precision after months.

    Rates that are tenths wrap without a jump.
    """
    return shimmer % (10 * math.tau)


def health_of(scene: Scene) -> float | None:
    """Say what sets the manner of its breath."""
    health = scene.metaphors.get("breathing")
    return None if health is None else coarse(health, 8)
