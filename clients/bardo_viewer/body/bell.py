"""The Spectre's dots: a hollow bell, and tendrils that trail down to the gut."""

import math
from typing import NamedTuple

import numpy as np

from bardo_viewer.body.figure import Figure, Points, Pose, scale_of
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.slow_motion import MotionStep, wrapped
from bardo_viewer.paint.caching import cached

# Paces are whole numbers of this, so that all come round together and time can wrap.
_PACES = 128


def paces_of(lot: Floats) -> Floats:
    """Give paces from a half to one and a half."""
    return np.floor(lot * _PACES) / _PACES + 0.5


def turn_angle(shimmer: float, rate: float) -> float:
    """Give the angle gone at a pace of 1, small enough for single precision after months."""
    return shimmer * rate % (math.tau * _PACES)


class _Dome(NamedTuple):
    """What never changes about each dot. Those of the hem, the bell's frilled edge, come first."""

    hem: int
    start: Floats
    pace: Floats
    down: Floats
    radius: Floats
    depth: Floats
    spark: Floats
    stray: Floats
    hollow: Floats
    shine: Floats


@cached(2)
def _dome(golem: str, full: int, count: int) -> _Dome:
    drawn = random_table(golem, full)[:, :count]
    on_hem = drawn[1] < 0.2
    turn, rise, depth, spark, pace = drawn.take(np.argsort(~on_hem, kind="stable"), axis=1)
    hem = np.count_nonzero(on_hem)
    up = rise * 2.1 - 1.1
    stray = depth * (depth * depth) ** 2
    up[:hem] = rise[:hem] * 0.2 - 0.68
    return _Dome(
        int(hem),
        start=math.tau * turn,
        pace=paces_of(pace),
        down=-up,
        radius=np.sqrt(1 - np.maximum(up, up * -0.62) ** 2),
        depth=depth,
        spark=spark,
        stray=stray * 1.6 - spark * 0.5,
        hollow=0.6 + 0.3 * spark,
        shine=4 * (0.66 + 0.22 * up - 0.35 * stray),
    )


def bell(figure: Figure, pose: Pose, step: MotionStep) -> Points:
    """Give points on a slowly turning dome. Seen from the side they crowd at its rim."""
    full = int(scale_of(figure.area) ** 2 * 2)
    manner = figure.manner
    dome = _dome(figure.golem, full, int(full * figure.density))
    time = wrapped(step.shimmer)
    throb = step.throb
    hem = dome.hem
    angle = dome.start + dome.pace * turn_angle(step.shimmer, 0.07)
    across = np.sin(angle) * dome.radius
    down = dome.down.copy()
    front = np.cos(angle[:hem])
    down[:hem] += 0.055 * np.sin(11 * angle[:hem] + time) + 0.1 * front
    edge = np.sqrt(across * across + down * down)
    shell = (0.02 * manner.sway) * np.sin(3 * angle - 4 * dome.down + time * 0.8)
    shell += (0.12 + 0.1 * figure.loose - 0.11 * figure.gathered) * dome.stray + 1
    if manner.spikes > 0.02:
        rim = (edge[hem:] > 0.8).nonzero()[0] + hem
        turn = np.arctan2(across.take(rim), -down.take(rim)) * 2.4
        crest = 2 * (turn - np.floor(turn)) - 1
        shell[rim] += manner.spikes * (0.3 + 0.08 * throb) * (crest * crest - 0.4)
    # The face stays hollow.
    light = np.minimum(edge - dome.hollow, 0.25) * dome.shine
    light[:hem] = 0.55 * front + 0.12
    light *= 1 + 0.35 * throb + 0.15 * manner.bloom
    if figure.loose:  # more and more of its dots come loose, and drift
        adrift = np.maximum(dome.depth + (0.7 * figure.loose - 1), 0)
        shell += adrift * (0.75 + 0.35 * np.sin(time * 0.2 + 60 * dome.spark))
        light *= 1 - 0.5 * adrift
    x = across * shell * pose.half_width + pose.x
    if manner.tremble > 0.02:
        x += manner.tremble * np.sin(time * 9 + 90 * dome.spark)
    return x, down * shell * pose.half_height + pose.y, light


@cached(8)
def _strands(golem: str, count: int, steps: int, density: float) -> tuple[Floats, ...]:
    """Give each lit dot's root, its way along, its phase and its light."""
    along = np.arange(steps, dtype=np.float32) / (steps - 1)
    root = np.arange(count, dtype=np.float32)[:, None] * (2 / (count - 1)) - 1
    lag, reach = random_table(golem + "tendrils", count)[:2, :, None]
    length = (0.35 + 0.65 * density) * (1.25 - 0.45 * np.abs(root) - 0.25 * reach)
    light = 0.68 * (1 - along / length)
    phase = along * (4 + 2 * reach) + 5 * lag
    strand, dot = lit = (light > 0).nonzero()
    return 0.7 * root.take(strand), along.take(dot), phase[lit], light[lit]


def tendrils(figure: Figure, pose: Pose, step: MotionStep) -> Points:
    top = pose.y + 0.74 * pose.half_height
    manner = figure.manner
    height = figure.area.height
    steps = max(int(height * 4 - top), 2)
    count = min(max(height // 6 * 2 + 1, 5), 13)
    root, along, phase, light = _strands(figure.golem, count, steps, figure.density)
    wave = np.sin(phase - wrapped(step.shimmer) * 0.9) * (along + 0.15)
    spreads = manner.spread - 1.15 + figure.stirred - 0.45 * figure.gathered + 0.5 * figure.loose
    x = (root * (1 + spreads * along) + wave * (0.12 * manner.sway)) * pose.half_width + pose.x
    if step.beats is not None:  # each beat runs down them as a bead of light
        away = along - step.beats % 1 * 2.2
        light = light + 0.5 * np.exp(np.maximum(away * away / -(0.12**2), -20))
    return x, top + along * steps, light
