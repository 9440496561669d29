"""The Spectre: a hollow bell of dots that trails down to the gut, in closed form over time."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.snapshot import Snapshot
from bardo_viewer.body.eyes import draw_eyes
from bardo_viewer.body.noise import Floats, lots
from bardo_viewer.body.particles import Particles, Priority
from bardo_viewer.body.scene import CHEST_AT_S, GUT_AT_S, Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, pick

MOTES = 80
_MOTE_TIERS = np.array([ord(glyph) for glyph in "•∙·"], np.uint32)
_GATHERS_FROM_S, _GATHERED_S = 1.0, 8.0
_SCATTERS_FROM_S, _SCATTERED_S, _FADED_S = 5.0, 11.0, 16.0
_Points = tuple[Floats, Floats, Floats]


class Pose(NamedTuple):
    """The bell's centre and half-axes, in dots within its zone."""

    x: float
    y: float
    half_width: float
    half_height: float
    # 1 at birth and after death, when the dots are dust; and how much of their light is left.
    dispersal: float
    presence: float


def draw_spectre(canvas: Canvas, scene: Scene, area: Rect, particles: Particles) -> None:
    seen = scene.snapshot
    if seen is None:
        return
    pose, density = _pose(scene, seen, area), 0.1 + 0.9 * scene.season.motes / MOTES
    _draw_glow(canvas, scene, area, pose, density)
    parts = zip(
        _bell(scene, area, pose, density), _tendrils(scene, area, pose, density), strict=True
    )
    x, y, light = _dispersed(scene, area, pose, *(np.concatenate(part) for part in parts))
    glyphs, lit = braille.scatter(
        x, y, light * (1 - 0.35 * scene.season.dimming), area.width, area.height
    )
    canvas.stamp(area, glyphs, _coloured(scene, area, pose, lit))
    if scene.bearing.sheen:
        canvas.paper[area.cells] += scene.bearing.sheen(*_across_and_down(area, pose))
    _add_motes(particles, scene, area, pose)
    if scene.bearing.dissolution < 0.5:
        draw_eyes(canvas, scene, area.x + int(pose.x / 2), area.y + int(pose.y / 4), _scale(area))


def _coloured(scene: Scene, area: Rect, pose: Pose, lit: Floats) -> Colours:
    if scene.bearing.skin is None:
        return pick(scene.tones.body, lit)
    return scene.bearing.skin(*_across_and_down(area, pose), lit)


def _across_and_down(area: Rect, pose: Pose) -> tuple[Floats, Floats]:
    across = (np.arange(area.width, dtype=np.float32) * 2 + 1 - pose.x) / pose.half_width
    down = (np.arange(area.height, dtype=np.float32)[:, None] * 4 + 2 - pose.y) / pose.half_height
    return across, down


def _scale(area: Rect) -> float:
    return min(area.width * 0.66, area.height * 1.34)


def _ramp(value: float, start: float, end: float) -> float:
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _pose(scene: Scene, seen: Snapshot, area: Rect) -> Pose:
    manner, sway = scene.manner, scene.manner.sway
    size = _scale(area) * manner.size * (1 + 0.04 * scene.mood.dominance)
    size *= 1 - 0.24 * scene.shows("contraction") + 0.025 * scene.breath
    if scene.moves:  # danger contracts the body, and hope opens it
        size *= (
            1
            + 0.08 * scene.reaction("positive", CHEST_AT_S)
            - 0.14 * scene.reaction("negative", CHEST_AT_S)
        )
    dispersal, presence = 0.0, 1.0
    if seen.dead_s is not None:
        dead_s = seen.dead_s if scene.moves else _FADED_S
        dispersal, presence = (
            _ramp(dead_s, _SCATTERS_FROM_S, _SCATTERED_S),
            1 - 0.8 * _ramp(dead_s, 8, _FADED_S),
        )
    elif seen.age_s is not None and scene.moves:
        dispersal = (1 - _ramp(seen.age_s, _GATHERS_FROM_S - 3, _GATHERED_S)) ** 2
    return Pose(
        x=area.width // 2 * 2 + 1,
        y=area.height * 4 * (0.41 + 0.15 * manner.sink) - size * 0.03 * sway * scene.swell,
        half_width=size
        * manner.squat**0.5
        * (1.08 + sway * (0.025 * scene.swell - 0.04 * scene.throb)),
        half_height=size / manner.squat**0.5 * (0.92 + 0.03 * sway * scene.throb),
        dispersal=max(dispersal, scene.bearing.dissolution),
        presence=presence * (1 - scene.bearing.dissolution),
    )


def _dispersed(
    scene: Scene, area: Rect, pose: Pose, x: Floats, y: Floats, light: Floats
) -> _Points:
    if pose.dispersal == 0:
        return x, y, light
    far_x, far_y, lateness, kept, _ = lots(scene.golem + "dust", 1 << len(x).bit_length())[
        :, : len(x)
    ]
    share = np.clip(pose.dispersal * (0.6 + lateness), 0, 1)
    light = light * pose.presence * (kept < 1.02 - share * (1 - 0.5 * pose.presence))
    return (
        x + (far_x * area.width * 2 - x) * share,
        y + (far_y * area.height * 4 - y) * share,
        light,
    )


def _draw_glow(canvas: Canvas, scene: Scene, area: Rect, pose: Pose, density: float) -> None:
    across, down = _across_and_down(area, pose)
    radius = np.sqrt(across**2 + (down * np.where(down > 0, 0.85, 1).astype(np.float32)) ** 2)
    rim = np.exp(-(((radius - 0.8) / 0.36) ** 2)) * np.clip(0.62 - 0.42 * down, 0, 1)
    level = rim * 0.7 + (0.3 + 0.35 * scene.manner.bloom) * np.exp(-(radius**2) * 0.9)
    level *= (0.3 + 0.7 * density) * (1 - pose.dispersal)
    # Or the zone would show as an edge.
    level[:2] *= [[0.35], [0.7]]
    level *= np.minimum(np.minimum(np.arange(area.width), np.arange(area.width)[::-1]) / 6, 1)
    canvas.paper[area.cells] = pick(scene.tones.glow, level)


def _bell(scene: Scene, area: Rect, pose: Pose, density: float) -> _Points:
    """Points on a slowly turning dome. Seen from the side they crowd at its rim."""
    full, manner = int(_scale(area) ** 2 * 2), scene.manner
    turn, rise, depth, spark, pace = lots(scene.golem, full)[:, : int(full * density)]
    time = _wrapped(scene.shimmer)
    # A fifth of them make the hem, the bell's frilled edge.
    on_hem = rise < 0.2
    up = np.where(on_hem, rise * 0.2 - 0.68, rise * 2.1 - 1.1)
    angle = math.tau * turn + _turns(scene.shimmer, 0.07, pace)
    across = np.sin(angle) * np.sqrt(1 - np.where(up > 0, up, up * 0.62) ** 2)
    front = np.cos(angle)
    down = -up + on_hem * (0.055 * np.sin(11 * angle + time) + 0.1 * front)
    edge, stray = np.sqrt(across**2 + down**2), depth * depth * depth * depth * depth
    dispersal = scene.shows("dispersal")
    loose = 0.12 + 0.1 * dispersal - 0.11 * scene.shows("convergence")
    shell = (
        1
        + loose * (stray * 1.6 - spark * 0.5)
        + 0.02 * manner.sway * np.sin(3 * angle + 4 * up + time * 0.8)
    )
    if manner.spikes > 0.02:
        crest = np.abs(np.arctan2(across, -down) * 2.4 % 1 - 0.5) * 2
        shell += (
            manner.spikes * (0.3 + 0.08 * scene.throb) * (crest**2 - 0.4) * (edge > 0.8) * ~on_hem
        )
    # The face stays hollow.
    light = np.clip((edge - 0.6 - 0.3 * spark) * 4, 0, 1) * (0.66 + 0.22 * up - 0.35 * stray)
    light = np.where(on_hem, 0.55 * front + 0.12, light) * (
        1 + 0.35 * scene.throb + 0.15 * manner.bloom
    )
    if dispersal:  # more and more of its dots come loose, and drift
        adrift = np.maximum(depth - 1 + 0.7 * dispersal, 0)
        shell += adrift * (0.75 + 0.35 * np.sin(time * 0.2 + 60 * spark))
        light = light * (1 - 0.5 * adrift)
    x = pose.x + across * shell * pose.half_width
    if manner.tremble > 0.02:
        x += manner.tremble * np.sin(time * 9 + 90 * spark)
    return x, pose.y + down * shell * pose.half_height, light


def _tendrils(scene: Scene, area: Rect, pose: Pose, density: float) -> _Points:
    top, manner = pose.y + 0.74 * pose.half_height, scene.manner
    steps = max(int(area.height * 4 - top), 2)
    along = np.linspace(0, 1, steps, dtype=np.float32)
    count = min(max(area.height // 6 * 2 + 1, 5), 13)
    root = np.linspace(-1, 1, count, dtype=np.float32)[:, None]
    lag, reach = lots(scene.golem + "tendrils", count)[:2, :, None]
    wave = np.sin(along * (4 + 2 * reach) - _wrapped(scene.shimmer) * 0.9 + 5 * lag)
    stirred = 0.6 * scene.reaction("positive", GUT_AT_S) - 0.5 * scene.reaction(
        "negative", GUT_AT_S
    )
    gathered = 0.45 * scene.shows("convergence") - 0.5 * scene.shows("dispersal")
    spread = 1 + (manner.spread - 1.15 + stirred * scene.moves - gathered) * along
    x = (
        pose.x
        + (root * 0.7 * spread + wave * 0.12 * manner.sway * (along + 0.15)) * pose.half_width
    )
    length = (0.35 + 0.65 * density) * (1.25 - 0.45 * np.abs(root) - 0.25 * reach)
    light = 0.68 * (1 - along / length)
    if scene.beats is not None:  # each beat runs down them as a bead of light
        light = light + (light > 0) * 0.5 * np.exp(-(((along - scene.beats % 1 * 2.2) / 0.12) ** 2))
    return x.ravel(), np.broadcast_to(top + along * steps, x.shape).ravel(), light.ravel()


def _add_motes(particles: Particles, scene: Scene, area: Rect, pose: Pose) -> None:
    if pose.presence < 1:
        return
    turn, _, _, spark, pace = lots(scene.golem + "motes", MOTES)[:, : round(scene.season.motes)]
    far = np.arange(len(turn), dtype=np.float32) / MOTES  # so the outer ones go first
    # They keep clear of the hem, where they would read as a mouth.
    angle = (
        2.35 * np.sin(math.tau * turn + _turns(scene.shimmer, 0.03, pace)) * (0.55 + 0.45 * spark)
    )
    radius = 0.9 + 0.42 * far**1.6 + 0.05 * np.sin(_wrapped(scene.shimmer) * 0.6 + 30 * spark)
    x: Floats = pose.x + np.sin(angle) * radius * pose.half_width
    y: Floats = pose.y - np.cos(angle) * radius * pose.half_height
    light: Floats = (0.85 - 0.6 * far + 0.2 * scene.throb) * (1 - 0.5 * scene.season.dimming)
    x, y, light = _dispersed(scene, area, pose, x, y, light)
    glyphs = _MOTE_TIERS.take(np.searchsorted([0.375, 0.65], far))
    particles.add(Priority.BODY, area, x / 2, y / 4, glyphs, pick(scene.tones.body, light))


def _wrapped(shimmer: float) -> float:
    """Small enough for single precision after months. Rates that are tenths wrap without a jump."""
    return shimmer % (10 * math.tau)


def _turns(shimmer: float, rate: float, pace: Floats) -> Floats:
    turns = shimmer * rate / math.tau * (0.5 + pace.astype(np.float64))
    return ((turns - np.floor(turns)) * math.tau).astype(np.float32)
