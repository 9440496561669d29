"""The Spectre: a hollow bell of dots that trails down to the gut, in closed form over time."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bardo_proto.noise import seed_of
from bardo_proto.snapshot import Snapshot
from bardo_viewer.body.scene import CHEST_AT_S, Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import pick

MOTES = 80
# Of those, how many are left at the middle of each phase's range of vitality.
_DENSITY = ((0.0, 0.05, 0.2, 0.4, 0.6, 0.85), (4, 10, 20, 40, 68, 80))
_MOTE_TIERS = np.array([ord(glyph) for glyph in "•∙·"], np.uint32)


class Pose(NamedTuple):
    """The bell's centre and half-axes, in dots within its zone."""

    x: float
    y: float
    half_width: float
    half_height: float


@lru_cache(maxsize=8)
def _lots(golem: str, count: int) -> braille.Floats:
    """Five numbers in 0..1 for each point, drawn once for a Golem's whole life."""
    index = np.arange(5 * count, dtype=np.uint64) + np.uint64(seed_of(golem) << 20)
    for shift in (31, 29, 32):
        index = index * np.uint64(0x9E3779B97F4A7C15)
        index ^= index >> np.uint64(shift)
    return (index >> np.uint64(40)).astype(np.float32).reshape(count, 5).T / 2**24


def pose_of(scene: Scene, seen: Snapshot, area: Rect) -> Pose:
    pleasure, arousal, dominance = (
        v or 0.0 for v in (seen.pad.pleasure, seen.pad.arousal, seen.pad.dominance)
    )
    size = min(area.width * 2 * 0.33, area.height * 4 * 0.335)
    # Danger contracts the body, and hope opens it.
    size *= (
        1
        + 0.08 * scene.reaction("positive", CHEST_AT_S)
        - 0.14 * scene.reaction("negative", CHEST_AT_S)
    )
    size *= 1 + 0.06 * dominance
    sink = max(-pleasure, 0) * max(0.3 - arousal, 0)
    return Pose(
        x=area.width // 2 * 2 + 1,
        y=area.height * 4 * (0.40 + 0.16 * sink - 0.02 * pleasure) + size * 0.035 * -scene.swell,
        half_width=size * (1.1 + 0.03 * scene.swell - 0.05 * scene.throb),
        half_height=size * (0.92 - 0.12 * sink + 0.03 * scene.throb),
    )


def draw_spectre(canvas: Canvas, scene: Scene, seen: Snapshot, area: Rect, pose: Pose) -> None:
    # Where vitality is absent the body is drawn by half, and the ground says why.
    motes = MOTES / 2 if seen.vitality is None else float(np.interp(seen.vitality, *_DENSITY))
    density = 0.12 if seen.life == "dead" else 0.15 + 0.85 * motes / MOTES
    _draw_glow(canvas, scene, area, pose, density)
    points = zip(
        _bell(scene, seen, area, pose, density),
        _tendrils(scene, seen, area, pose, density),
        strict=True,
    )
    x, y, light = (np.concatenate(parts) for parts in points)
    glyphs, lit = braille.scatter(x, y, light, area.width, area.height)
    canvas.stamp(area, glyphs, pick(scene.tones.body, lit))
    if seen.life != "dead":
        _draw_motes(canvas, scene, seen, area, pose, round(motes))


def _draw_glow(canvas: Canvas, scene: Scene, area: Rect, pose: Pose, density: float) -> None:
    across = (np.arange(area.width, dtype=np.float32) * 2 + 1 - pose.x) / pose.half_width
    down = (np.arange(area.height, dtype=np.float32)[:, None] * 4 + 2 - pose.y) / pose.half_height
    radius = np.sqrt(across**2 + (down * np.where(down > 0, 0.85, 1).astype(np.float32)) ** 2)
    rim = np.exp(-(((radius - 0.8) / 0.36) ** 2)) * np.clip(0.62 - 0.42 * down, 0, 1)
    level = (rim * 0.62 + 0.3 * np.exp(-(radius**2))) * (0.35 + 0.65 * density)
    level[:2] *= [[0.35], [0.7]]  # or the zone would show as an edge
    canvas.paper[area.cells] = pick(scene.tones.glow, level)


def _bell(
    scene: Scene, seen: Snapshot, area: Rect, pose: Pose, density: float
) -> tuple[braille.Floats, ...]:
    """Points on a slowly turning dome. Seen from the side they crowd at its rim."""
    full = int(min(area.width * 0.66, area.height * 1.44) ** 2 * 1.9)
    turn, rise, depth, spark, pace = _lots(seen.golem, full)[:, : int(full * density)]
    time = _wrapped(seen.shimmer)
    # A fifth of them make the hem, the bell's frilled edge.
    on_hem = rise < 0.2
    up = np.where(on_hem, rise * 0.2 - 0.68, rise * 2.1 - 1.1)
    angle = math.tau * turn + _turns(seen.shimmer, 0.07, pace)
    # Integration draws the cloud together.
    loose = 0.12 if seen.phi is None else 0.19 - 0.15 * seen.phi
    shell = (
        1 + loose * (depth**5 * 1.6 - spark * 0.5) + 0.02 * np.sin(3 * angle + 4 * up + time * 0.8)
    )
    across = np.sin(angle) * np.sqrt(1 - np.where(up > 0, up, up * 0.62) ** 2)
    front = np.cos(angle)
    down = -up + on_hem * (0.055 * np.sin(11 * angle + time) + 0.1 * front)
    # The face stays hollow.
    edge = np.sqrt(across**2 + down**2)
    light = np.clip((edge - 0.6 - 0.3 * spark) * 4, 0, 1) * (0.66 + 0.22 * up - 0.35 * depth**5)
    light = np.where(on_hem, 0.55 * front + 0.12, light)
    light = light * (1 + 0.2 * np.sin(time + 40 * spark) + 0.35 * scene.throb)
    tremble = _agitation(seen) * np.sin(time * 9 + 90 * spark)
    return (
        pose.x + across * shell * pose.half_width + tremble,
        pose.y + down * shell * pose.half_height,
        light,
    )


def _tendrils(
    scene: Scene, seen: Snapshot, area: Rect, pose: Pose, density: float
) -> tuple[braille.Floats, ...]:
    top = pose.y + 0.74 * pose.half_height
    steps = max(int(area.height * 4 - top), 2)
    along = np.linspace(0, 1, steps, dtype=np.float32)
    count = min(max(area.height // 6 * 2 + 1, 5), 13)
    root = np.linspace(-1, 1, count, dtype=np.float32)[:, None]
    lag, reach = _lots(seen.golem, count)[:2, :, None]
    time = _wrapped(seen.shimmer)
    sway = np.sin(along * (4 + 2 * reach) - time * 0.9 + 5 * lag) * 0.13 * (along + 0.15)
    drawn_in = (
        1
        - (0.25 + 0.5 * scene.reaction("negative", 0) - 0.6 * scene.reaction("positive", 0)) * along
    )
    x = pose.x + (root * 0.7 * drawn_in + sway) * pose.half_width
    length = (0.35 + 0.65 * density) * (1.25 - 0.45 * np.abs(root) - 0.25 * reach)
    light = 0.68 * (1 - along / length)
    if scene.beats is not None:  # each beat runs down them as a bead of light
        light = light + (light > 0) * 0.5 * np.exp(-(((along - scene.beats % 1 * 2.2) / 0.12) ** 2))
    return x.ravel(), np.broadcast_to(top + along * steps, x.shape).ravel(), light.ravel()


def _draw_motes(
    canvas: Canvas, scene: Scene, seen: Snapshot, area: Rect, pose: Pose, count: int
) -> None:
    turn, far, _, spark, pace = _lots(seen.golem, MOTES)
    kept = np.argsort(far)[:count]  # the outer ones go first
    turn, far, spark, pace = turn[kept], far[kept], spark[kept], pace[kept]
    angle = math.tau * turn + _turns(seen.shimmer, 0.04, pace)
    radius = 0.9 + 0.42 * far**1.6 + 0.05 * np.sin(_wrapped(seen.shimmer) * 0.6 + 30 * spark)
    x = ((pose.x + np.sin(angle) * radius * pose.half_width) / 2).astype(np.intp)
    y = ((pose.y - np.cos(angle) * radius * pose.half_height) / 4).astype(np.intp)
    # Under the hem they would read as a mouth.
    inside = (x >= 0) & (x < area.width) & (y >= 0) & (y < area.height) & (np.cos(angle) > -0.72)
    cells = y[inside] + area.y, x[inside] + area.x
    canvas.glyph[cells] = _MOTE_TIERS.take(np.searchsorted([0.375, 0.65], far[inside]))
    canvas.ink[cells] = pick(scene.tones.body, (0.85 - 0.6 * far + 0.2 * scene.throb)[inside])


def _agitation(seen: Snapshot) -> float:
    return 2.2 * max(seen.pad.arousal or 0, 0) * max(-(seen.pad.pleasure or 0), 0)


def _wrapped(shimmer: float) -> float:
    """Small enough for single precision after months. Rates that are tenths wrap without a jump."""
    return shimmer % (10 * math.tau)


def _turns(shimmer: float, rate: float, pace: braille.Floats) -> braille.Floats:
    return (shimmer * rate * (0.5 + pace.astype(np.float64)) % math.tau).astype(np.float32)
