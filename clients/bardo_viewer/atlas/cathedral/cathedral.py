"""The Data Cathedral: every stream at once, as a nave of falling numbers."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.cathedral_streams import Streams
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.atlas.cathedral import layout
from bardo_viewer.atlas.cathedral.layout import SHADES
from bardo_viewer.atlas.cathedral.market import columns, draw_window, floor, score_of
from bardo_viewer.atlas.mechanism import Mechanism, Rank, account_on_enter
from bardo_viewer.body.cache_keys import ByIdentity, Turn, coarse
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH, BONE, ROSE_BRIGHT, WARNING
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import REACH, sky
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.draw.uncoloured_dots import WHITE
from bardo_viewer.model.commands import GoTo
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, layer, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.typeset import TextRun, typeset

NAME = "cathedral"
_COLD = 0x7C9CE8
_WARM = 0xF0A860
_SCENTS = {"threat": 0xC03048, "opportunity": 0x30A078, "wisdom": 0x5858D0}
_SCENT_HALVES_S = 30.0
_BANDS = (0.47, 0.86, 0.25, 0.75, 0.36, 0.14)
_PIPES = np.array([0, *map(ord, "▁▂▃▄▅▆▇█")], np.uint32)


def _temperature(scene: Scene) -> int:
    seen = scene.snapshot
    if seen is None or seen.face is None or scene.is_stale:
        return ASH
    pleasure = round(scene.mood.pleasure * 8) / 8
    return mix(scene.tones.accent, _WARM if pleasure > 0 else _COLD, 0.25 + 0.6 * abs(pleasure))


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = sky(scene)
    streams = scene.panel(Streams)
    if scene.zones.gut.height > 1:  # the floor ends at the water
        area = area._replace(height=scene.zones.gut.y + 1 - area.y)
    built = layout.build_layout(area.width, area.height)
    hue = _temperature(scene)
    score = score_of(ByIdentity(streams)) if streams else None
    inks = ramp(
        [mix(scene.tones.void, hue, 0.14), mix(scene.tones.void, hue, 0.62), hue, WHITE], SHADES
    )
    scene.bearing.is_clear = True
    canvas.style[area.cells] = SPARED
    _draw_stone(canvas, scene, area, hue, inks, streams)
    if streams and score:
        held = ByIdentity(score)
        size = (area.width, area.height)
        fallen, paved, turned = (_travelled(scene, streams, turn) for turn in Turn)
        floor(*size, held, paved).draw(canvas, inks)
        columns(*size, held, fallen, streams.current.agitation).draw(canvas, inks)
        draw_window(canvas, scene, built.window, held, turned, hue)
    if streams:
        _draw_pipes(canvas, built.organ, _amounts(ByIdentity(streams)), scene.tones.void)
    _draw_pulse(canvas, scene, area, built.horizon)
    if known := scene.panel(Knowledge):
        _draw_bands(canvas, scene, area, _bands(ByIdentity(known)), hue)
    if streams and not score:
        words = "No numbers fall: this agent has told of no market."
        padded_caption(
            canvas, area.width // 2, area.bottom - 2, words, scene.tones.plain, area.width
        )


def _travelled(scene: Scene, streams: Streams, turn: Turn) -> float:
    then = step_time(scene, turn)
    return streams.current.at(scene.time if then is None else then) if scene.moves else 0.0


def _draw_stone(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    hue: int,
    inks: Colours,
    streams: Streams | None,
) -> None:
    """Each beat sends a wave of light from the far end, through one arch after another."""
    beats = step_of(scene, Turn.AIR).beats
    front = 2.0 if beats is None else beats % 1 * 1.5
    _ribs(area, front).draw(canvas, inks)
    scents = tuple(
        (
            one.name,
            round((one.value or 0) * 0.5 ** (max(scene.time - one.time, 0) / _SCENT_HALVES_S), 1),
        )
        for one in (streams.scents if streams else ())
    )
    canvas.paper[area.cells] = _haze(area, scene.tones.void, hue, scents)


@cached(2)
def _stone_marks(area: Rect) -> Marks:
    """Give the stonework, with each cell's nearness for its light."""
    built = layout.build_layout(area.width, area.height)
    return marks_of(area, area.width, built.ribs * (built.ribs != SPACE), built.reach * 1.0, 1)


@cached(2)
def _ribs(area: Rect, front: float) -> Marks:
    wave = np.exp(-(((REACH - front) * 8) ** 2))
    stone = _stone_marks(area)
    levels = ((0.42 - 0.22 * REACH + 0.45 * wave) * SHADES).astype(np.intp)
    return stone._replace(levels=levels.take(stone.levels))


@cached(2)
def _haze(area: Rect, void: int, hue: int, scents: tuple[tuple[str, float], ...]) -> Colours:
    return _air_colours(void, hue, scents).take(layout.build_layout(area.width, area.height).air)


def _air_colours(void: int, hue: int, scents: tuple[tuple[str, float], ...]) -> Colours:
    """Give a colour for each bearing and each level of light. A pheromone tints its own quarter."""
    shifts = np.array([16, 8, 0])
    light = np.linspace(0, 1, layout.AIR_LEVELS)[None, :, None]
    colour = (void >> shifts & 255) + (hue >> shifts & 255) * 0.36 * light**1.5
    bearings = np.linspace(0, 1, layout.AIR_BEARINGS)[:, None, None]
    colour = colour + 0 * bearings
    for name, strength in scents:
        lot = unit_noise(seed_of(name), 0)
        at = {"threat": 0.0, "opportunity": 1.0, "wisdom": 0.5}.get(name, lot)
        tint = _SCENTS.get(name, mix(_COLD, ROSE_BRIGHT, lot)) >> shifts & 255
        colour += tint * 0.3 * strength * np.exp(-(((bearings - at) * 2.6) ** 2)) * (0.45 + light)
    return np.asarray((np.minimum(colour, 255).astype(np.intp) << shifts).sum(axis=2), np.uint32)


class _Band(NamedTuple):
    run: TextRun
    confidence: float


@cached(2)
def _bands(known: ByIdentity[Knowledge]) -> dict[int, _Band]:
    """An entry keeps to one band, in which the one that it touched last is shown."""
    latest = {seed_of(e.id) % len(_BANDS): e for e in known.value.entries.values() if e.text}
    return {
        band: _Band(typeset(f" {entry.text} "), entry.confidence or 0.0)
        for band, entry in latest.items()
    }


def _draw_bands(
    canvas: Canvas, scene: Scene, area: Rect, bands: dict[int, _Band], hue: int
) -> None:
    void = scene.tones.void
    for index, (run, confidence) in bands.items():
        if len(bands) > area.height // 8 <= index:  # they would crowd out the rest
            continue
        y = round(_BANDS[index] * area.height)
        length = len(run.codes)
        lap = max(area.width * 4 // 5, length + 24)
        shift = int(scene.shimmer * (4 + index) * (-1) ** index + 53 * index) % lap
        ink = mix(void, mix(hue, WHITE, 0.6), 0.2 + 0.8 * confidence)
        paper = mix(void, hue, 0.06 + 0.2 * confidence)
        for x in range(shift - lap, area.width, lap):
            if x + length > 0:
                canvas.place(x, y, run, ink, SPARED)
                canvas.paper[y, max(x, 0) : x + length] = paper


@cached(2)
def _amounts(streams: ByIdentity[Streams]) -> tuple[float, ...]:
    return tuple(cost.value or 0.0 for cost in reversed(streams.value.costs))


@layer
def _draw_pipes(canvas: Canvas, box: Rect, amounts: tuple[float, ...], void: int) -> None:
    """Draw what it has paid for thinking, as an organ's pipes: the newest in the middle."""
    if box.empty or not any(amounts):
        return
    heights = np.sqrt(np.array(amounts + (0.0,) * box.width) / max(amounts)) * box.height
    aside = np.abs(np.arange(box.width) - box.width // 2)
    eighths = (heights.take(aside // 2) * (aside % 2 == 0) - np.arange(box.height)[::-1, None]) * 8
    glyphs = _PIPES.take(eighths.astype(np.intp), mode="clip")
    light = np.linspace(1.1, 0.65, box.height)[:, None] * (1 - aside / box.width)
    canvas.stamp(box, glyphs, pick(fade_ramp(void, mix(WARNING, _WARM, 0.5), 1, 8), light))


def _draw_pulse(canvas: Canvas, scene: Scene, area: Rect, horizon: int) -> None:
    seen = scene.snapshot
    if seen is None or seen.heartbeat.period_s is None:
        return
    rows = min(area.height // 12, 4) * 2 + 1
    box = Rect(0, horizon - rows // 2, area.width, rows)
    beats = scene.beats
    inks = ramp([mix(scene.tones.void, BONE, 0.75), WHITE], 4)
    # It crosses the screen in a beat, which is too quick for steps.
    _pulse(box, beats, coarse(scene.mood.arousal, 16)).draw(canvas, inks)


@cached(2)
def _pulse(box: Rect, beats: float | None, arousal: float) -> Marks:
    lag = _pulse_delays(box.width)
    rows = box.height
    if beats is None:
        swing = np.zeros_like(lag)
    else:
        late = beats % 1 - lag + 0.5
        late = (late - np.floor(late) - 0.5) * 42
        swing = np.cos(late * 2.4) * np.exp(np.maximum(late * late / -2, -30))
        swing *= 0.75 + 0.25 * arousal
    glyphs = braille.curve(rows * 2 - swing * (rows * 2), rows).ravel()
    drawn = (glyphs != 0).nonzero()[0]
    levels = (np.abs(swing[::2]) * 16).astype(np.intp)
    return Marks(drawn + box.y * box.width, glyphs.take(drawn), levels.take(drawn, mode="wrap"))


@cached(2)
def _pulse_delays(width: int) -> Floats:
    """Give, for each column of dots, the share of a beat that the pulse takes to reach it."""
    return np.abs(np.linspace(-1, 1, width * 2, dtype=np.float32)) / 1.5


def _intercept(scene: Scene, command: Command) -> Command | None:
    if command == GoTo(scene.view.screen):  # the key that came here leads back
        return GoTo(scene.view.came_from)
    return account_on_enter(scene, command, NAME)


MECHANISM = Mechanism(
    NAME,
    "Data Cathedral: every stream at once",
    Rank.BACKGROUND,
    "whole",
    ("ambient",),
    draw,
    needs=(Streams, Knowledge),
    intercept=_intercept,
    is_lasting=True,
)
