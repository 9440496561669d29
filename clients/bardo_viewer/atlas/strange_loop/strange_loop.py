"""The Strange Loop: the pipeline curls into an impossible staircase around a mirror."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.thought import STEPS, Thought
from bardo_proto.model.cues import Decision
from bardo_viewer.atlas.mechanism import Mechanism, Rank, explaining
from bardo_viewer.atlas.mind.colours_and_verdicts import above_verdicts
from bardo_viewer.atlas.strange_loop.staircase import STAIRS, Staircase, staircase
from bardo_viewer.body.cache_keys import Turn
from bardo_viewer.body.eyes import EYES
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import age_of, clock_of, seconds_left, step_time
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.draw.captions import caption
from bardo_viewer.draw.geometry import evenly_spaced
from bardo_viewer.draw.uncoloured_dots import WHITE, DotCanvas, DotLayer, Lamp, draw_layers, lamp
from bardo_viewer.paint.cached_layers import cells_in, layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.easing import smooth

_NAME = "strange-loop"
_CURLS_S = 1.6
_STAIRS_PER_S = 2.5
_MOST_REFLECTIONS = 4
_SELF, _IMAGE, _CLIMBER = range(3)
_SMALLEST = 30, 7


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    if (episode := scene.episode(_NAME)) is None:
        return
    area = above_verdicts(canvas, scene, scene.zones.content, roomy_from=36)
    rows = min(1 if area.height < 18 else 2, area.height)
    area = area._replace(height=area.height - rows)
    _draw_words(canvas, scene, Rect(area.x, area.bottom, area.width, rows), episode)
    if area.width < _SMALLEST[0] or area.height < _SMALLEST[1]:
        return
    stairs = staircase(area.width, area.height)
    hues = (scene.tones.accent, DREAM_LIT, BONE)
    age_s = age_of(scene, episode.since)
    curled = min(age_s / _CURLS_S, seconds_left(scene, episode) / _CURLS_S, 1)
    lit, hopped = (_climbed(step_time(scene, turn), episode) for turn in (Turn.WATER, Turn.AIR))
    layers = [_curling(area, curled) if curled < 1 else _climber(area, hopped)]
    if (solid := smooth(curled, 0.75, 1)) > 0:
        _draw_stairs(canvas, area, lit, solid, scene.tones)
        depth = int(episode.levels.get("depth", 1))
        layers.append(_mirror(area, scene.golem, depth, clock_of(scene)))
    draw_layers(canvas, scene, area, hues, *layers, lamps=(_lamp(area),) * (solid > 0))
    if solid > 0:
        _draw_eyes(canvas, scene, area, stairs)
    here = int(hopped + 0.5) if curled == 1 else None
    # While they move, there is nothing to keep.
    (_name_steps if curled < 1 else _keep_names)(canvas, area, curled, here, scene.tones.light)


def _climbed(time: float | None, episode: Episode) -> float:
    return 0.0 if time is None else (time - episode.since - _CURLS_S) * _STAIRS_PER_S % STAIRS


def _name_steps(canvas: Canvas, area: Rect, curled: float, here: int | None, light: int) -> None:
    stairs = staircase(area.width, area.height)
    for index, name in enumerate(STEPS):
        stair = index * STAIRS // len(STEPS)
        share, (x, y) = _share(curled, stair), stairs.treads[stair].tolist()
        start = (index + 0.5) / len(STEPS) * area.width * 2
        x, y = start + (x - start) * share, 8 + (y - 8) * share
        is_here = here is not None and (here - stair) % STAIRS < 2
        ink = mix(light, WHITE, 1 if is_here else 0.5)
        style = URGENT | (BOLD if is_here else 0)
        name = name.upper() if stairs.size > 8 else name[:3].upper()
        caption(canvas, area, area.x + int(x / 2), area.y + int(y / 4), name, ink, style)


_keep_names = layer(_name_steps)


def _share(curled: float, stair: int) -> float:
    return smooth(curled * 1.6 - 0.35 * stair / STAIRS, 0, 0.9)


def _curling(area: Rect, curled: float) -> DotLayer:
    """Each stair unfolds from its place on the straight pipeline."""
    dots = DotCanvas(area)
    stair, flat, way = _unfolding(area.width, area.height)
    share = np.array([_share(curled, one) for one in range(STAIRS)], np.float32).take(stair)
    x, y = flat + way * share
    dots.add(x, y, 0.5 + 0.2 * share)
    return dots.layer()


@cached(1)
def _unfolding(width: int, height: int) -> tuple[Indices, Floats, Floats]:
    """Give each dot's stair, its place on the straight, and the way from there."""
    stairs = staircase(width, height)
    x, y, stair = stairs.outline[:, :: stairs.outline.shape[1] // 2500 + 1]
    tread_x, tread_y = stairs.treads.T.take(stair.astype(np.intp), axis=1)
    flat_x = (stair + 1) * (width * 2 / STAIRS) + (x - tread_x) * 0.55
    flat = np.array([flat_x, 8 + (y - tread_y) * 0.12])
    return stair.astype(np.intp), flat, np.array([x, y]) - flat


def _draw_stairs(canvas: Canvas, area: Rect, climbed: float, solid: float, tones: Tones) -> None:
    cells, glyphs, _, _, stone, _, _ = _masonry(area, canvas.width)
    ink, paper = _lit_stairs(area, canvas.width, climbed, solid, tones)
    canvas.glyph.ravel()[cells], canvas.ink.ravel()[cells] = glyphs, ink
    canvas.paper.ravel()[stone] = paper


@cached(2)
def _masonry(area: Rect, width: int) -> tuple[NDArray[Any], ...]:
    """Give the cells with dots: place, glyph, stair and light.

    Then those with stone, less the glyph.
    """
    stairs = staircase(area.width, area.height)
    cells = cells_in(area, width)
    dotted = stairs.glyphs != 0
    stony = stairs.paper > 0
    return (
        *(part[dotted] for part in (cells, stairs.glyphs, stairs.stair, stairs.ink)),
        *(part[stony] for part in (cells, stairs.stair, stairs.paper)),
    )


@cached(2)
def _lit_stairs(
    area: Rect, width: int, climbed: float, solid: float, tones: Tones
) -> tuple[Colours, Colours]:
    _, _, stair, light, _, stone_stair, stone_light = _masonry(area, width)
    behind = (climbed + 0.3 - evenly_spaced(STAIRS) * STAIRS) % STAIRS
    warmth = solid * (0.56 + 0.44 / (1 + 0.25 * behind * behind))
    stone = mix(tones.void, tones.accent, 0.28), mix(tones.void, tones.accent, 0.54)
    paper = pick(ramp([tones.void, *stone], 16), stone_light * warmth.take(stone_stair))
    return pick(tones.body, light * (warmth + 0.3 * solid).take(stair)), paper


@cached(2)
def _climber(area: Rect, climbed: float) -> DotLayer:
    """Draw a thought that hops up one stair after another, and gets no higher."""
    dots = DotCanvas(area)
    stairs = staircase(area.width, area.height)
    lag, scatter_x, scatter_y, *_ = random_table("climber", int(stairs.size * 7))
    at = (climbed - lag * lag * 2.2) % STAIRS
    stair = at.astype(np.intp)
    share = at % 1
    here = stairs.treads.T.take(stair, 1, mode="wrap")
    onward = stairs.treads.T.take(stair + 1, 1, mode="wrap")
    x, y = here + (onward - here) * share
    girth = stairs.size * 0.22 * (1.1 - lag)
    hop = (np.sin(share * math.pi) * 0.4 + 0.15) * stairs.size
    dots.add(
        x + (scatter_x - 0.5) * girth,
        y - hop + (scatter_y - 0.5) * girth,
        1.1 - 0.6 * lag,
        _CLIMBER,
    )
    return dots.layer()


def _bodies(stairs: Staircase) -> tuple[float, float]:
    """Give the creature's radius, and how far it floats from the glass."""
    radius = stairs.size * 0.4
    return radius, radius * 1.45


@cached(2)
def _creature(golem: str, radius: float) -> tuple[Floats, ...]:
    """Give its bell's angle, height and girth; its tendrils' way and root; depths; and their
    light.
    """
    turn, rise, *_ = random_table(golem, int(radius * radius * 2.2) + 20)
    up = rise * 1.5 - 0.5
    along = np.tile(evenly_spaced(int(radius * 1.1) + 1), 5)
    root = (evenly_spaced(5) * 1.6 - 0.64).repeat(len(along) // 5)
    down = [-up, 0.55 + 0.85 * along]
    bell = turn * math.tau, up, np.sqrt(1 - up * up)
    return *bell, along, root, np.concatenate(down), 0.7 - 0.45 * along


@cached(2)
def _mirror(area: Rect, golem: str, depth: int, clock: float) -> DotLayer:
    """Give the creature, and its image.

    Each further depth of self-reference is one more, receding.
    """
    dots = DotCanvas(area)
    stairs = staircase(area.width, area.height)
    (x, y), (radius, apart) = stairs.well, _bodies(stairs)
    turn, up, girth, along, root, down, fading = _creature(golem, radius)
    across = np.sin(turn + clock * 0.2) * girth
    shell = np.minimum(np.maximum((np.hypot(across, up) - 0.68) * 4, 0), 0.8) + 0.6 * (up < -0.36)
    sway = root + 0.14 * np.sin(along * 5 - clock * 1.2 + root * 9) - 0.3 * along * along
    across = np.concatenate([across, sway])
    light = np.concatenate([np.minimum(shell, 0.85), fading])
    dots.add(x - apart + across * radius, y + down * radius * 0.9, light, _SELF)
    far = apart
    for order in range(min(max(depth, 1), _MOST_REFLECTIONS)):
        size = radius * 0.5**order
        image = (part[:: 2**order] for part in (across, down, light))
        image_x, image_y, image_light = image
        dots.add(x + far - image_x * size, y + image_y * size * 0.9, image_light * 0.9, _IMAGE)
        far += size * 1.65
    glass = evenly_spaced(int(radius * 3) + 2)
    glint = 0.6 + 0.35 * np.sin(glass * 5 - clock * 2)
    dots.add(x + 0 * glass, y + (glass * 2.7 - 1.25) * radius, glint, _CLIMBER)
    return dots.layer()


@cached(2)
def _lamp(area: Rect) -> Lamp:
    stairs = staircase(area.width, area.height)
    (x, y), (radius, apart) = stairs.well, _bodies(stairs)
    pool = Rect(area.x + int(x / 2), area.y + int(y / 4), int(apart * 1.2), int(radius * 0.4))
    return lamp(pool, _IMAGE, 0.6)


def _draw_eyes(canvas: Canvas, scene: Scene, area: Rect, stairs: Staircase) -> None:
    face, (radius, apart) = scene.snapshot.face if scene.snapshot else None, _bodies(stairs)
    pupil = "–" if face is None or scene.is_stale else EYES[face].pupil
    for side, ink in ((-1, scene.tones.light), (1, mix(DREAM_LIT, WHITE, 0.5))):
        x = area.x + round((stairs.well[0] + side * (apart - radius * 0.18)) / 2 - 0.5)
        y = area.y + int((stairs.well[1] - radius * 0.15) / 4)
        caption(canvas, area, x, y, pupil + " " * int(radius / 4 + 0.2) + pupil, ink, URGENT | BOLD)


def _draw_words(canvas: Canvas, scene: Scene, area: Rect, episode: Episode) -> None:
    decisions = [one.cue for one in scene.entries[-40:] if isinstance(one.cue, Decision)]
    source = episode.sources[0] if episode.sources else episode.position
    said = [*episode.words, *(one.text for one in decisions if one.entry == source)]
    centre = area.x + area.width // 2
    depth = episode.levels.get("depth")
    about = (
        "STRANGE LOOP" + (f" · depth {depth:.0f}" if depth else "") + " · derived" * episode.derived
    )
    if earlier := [one.text for one in decisions if one.entry < source]:
        about += f" · EXECUTE → OBSERVE: “{earlier[-1][:200]}”"
    if episode.words:
        words = f"“{_sentence(said[-1], episode.words[0])}”"
        words = "derived: " * (episode.derived and area.height < 2) + words
        caption(canvas, area, centre, area.y, words, scene.tones.speech, URGENT | ITALIC)
    if area.height > 1 or not episode.words:
        caption(canvas, area, centre, area.bottom - 1, about, LABEL)


@cached(4)
def _sentence(text: str, phrase: str) -> str:
    return next((one for one in re.split(r"(?<=[.!?]) ", text) if phrase in one.lower()), phrase)[
        :300
    ]


MECHANISM = Mechanism(
    _NAME,
    "Strange Loop: it thinks about its thinking",
    Rank.TRIGGERED,
    "instead",
    ("mind", "workspace", "parliament"),
    _draw,
    episode=_NAME,
    shows=lambda scene: scene.distorts,
    # So that the Mind has its panel when this ends.
    needs=(Thought,),
    intercept=explaining(_NAME),
)
