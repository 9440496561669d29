"""The Ego Tunnel: rings of the Golem's own context, which are all the world that it has."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.ego_tunnel_words import Inscription, inside
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.thought import Thought
from bardo_proto.noise import seed_of
from bardo_viewer.atlas.ego_tunnel.walls import (
    CORNER,
    SLOT_CELLS,
    SLOTS,
    TunnelShape,
    shaft_of,
    walls_of,
)
from bardo_viewer.atlas.mechanism import (
    Choice,
    Draw,
    Mechanism,
    Rank,
    account_on_enter,
    draw_waiting,
)
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import BONE, LABEL, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.draw.array_types import Codes, Indices, turn_as_byte
from bardo_viewer.draw.captions import joined_run, padded_caption, register_run
from bardo_viewer.draw.geometry import REACH
from bardo_viewer.draw.stipple import fill_area, glyphs_of_dots
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import TextRun, shorten, typeset, width_of

NAME = "tunnel"
# Market, knowledge, feeling, skills and risk each have their colour.
_HUES = (0xDCAC68, 0x9C9CE0, 0xE490B0, 0x84BCA0, 0xB8A4B4, 0xF4ECE0)
_HUE_OF = {"observe": 0, "retrieve": 1, "memory": 1, "daimon": 2, "hermes": 3}
_OTHER = 4
_PICKED = 5
_SHADES = 12
_PINPOINT = 0.06
_BANDS = np.log(REACH + 0.004) * 4.5
_END = np.exp(-REACH * 13)
_SHINE = 0.14 + 0.9 * np.exp(-REACH * 6)


def aperture(scene: Scene) -> float:
    """Say how much of the view the tunnel's mouth takes. Absent vitality narrows nothing."""
    seen = scene.snapshot
    if seen is None or seen.life != "alive":
        return _PINPOINT
    wide = 1.0 if seen.vitality is None else 0.14 + 0.86 * min(seen.vitality / 0.95, 1)
    return _PINPOINT if seen.phase == "terminal" else round(wide * 32) / 32


def area_of(scene: Scene) -> Rect:
    zones = scene.zones
    top = zones.head.bottom
    return Rect(zones.gut.x + 1, top, zones.gut.width - 2, zones.gut.y - top)


class _Tape(NamedTuple):
    run: TextRun
    hues: Indices


@cached(128)
def _slot(text: str) -> tuple[TextRun, Floats]:
    """Give an inscription's cells, and its claim on each slot."""
    once = f"{shorten(text, SLOT_CELLS - 3)} · "
    run = typeset(once * max(SLOT_CELLS // width_of(once), 1))
    filled = np.full(SLOT_CELLS, ord("·"), np.uint32)
    filled[: len(run.codes)] = run.codes[:SLOT_CELLS]
    return TextRun(filled, run.clusters, run.has_wide), hashed(
        "slots", seed_of(text), np.arange(SLOTS)
    )


@cached(2)
def _tape(held: ByIdentity[tuple[Inscription, ...]], picked: str | None) -> _Tape:
    found = held.value
    runs, claims = zip(*(_slot(one.text) for one in found), strict=True)
    owners = np.argmax(claims, axis=0)
    owners[np.argmax(claims, axis=1)[::-1]] = np.arange(len(found))[::-1]  # each has its best
    codes: Codes = np.array([run.codes for run in runs]).take(owners, axis=0).ravel()
    hues = [_PICKED if key_of(one) == picked else _HUE_OF.get(one.source, _OTHER) for one in found]
    run = joined_run(codes, runs)
    return _Tape(run, np.repeat(np.take(hues, owners) * _SHADES, SLOT_CELLS))


@cached(4)
def _inks(void: int) -> Colours:
    return np.concatenate([ramp([mix(void, hue, 0.2), hue], _SHADES) for hue in _HUES])


_Side = Callable[[Thought, Knowledge], tuple[Inscription, ...]]


@cached(2)
def _on(
    side: _Side, thought: ByIdentity[Thought], known: ByIdentity[Knowledge]
) -> tuple[Inscription, ...]:
    return _same_if_equal(side(thought.value, known.value))


@cached(2)
def _same_if_equal(found: tuple[Inscription, ...]) -> tuple[Inscription, ...]:
    """Give the same object, where a new panel says the same."""
    return found


def inscriptions(scene: Scene, side: _Side = inside) -> tuple[Inscription, ...] | None:
    """Give None until the panels have come."""
    thought = scene.panel(Thought)
    known = scene.panel(Knowledge)
    return _on(side, ByIdentity(thought), ByIdentity(known)) if thought and known else None


def key_of(one: Inscription) -> str:
    return f"{seed_of(one.text):x}"


def choices_of(found: tuple[Inscription, ...] | None) -> list[Choice]:
    return [Choice(key_of(one), Explain(f"event/{one.position}")) for one in found or ()]


def draw_footing(
    canvas: Canvas, scene: Scene, area: Rect, found: tuple[Inscription, ...], otherwise: str
) -> None:
    """Draw the selected inscription, held still and whole; or else a word on the view."""
    one = (
        next((o for o in found if key_of(o) == scene.view.pick), None) if scene.view.pick else None
    )
    words, ink = (f"▸ {one.source}: {one.text}", BONE) if one else (otherwise, LABEL)
    canvas.glyph[area.bottom - 1, area.x : area.right] = SPACE
    padded_caption(canvas, area.x + area.width // 2, area.bottom - 1, words, ink, area.width)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = area_of(scene)
    mouth = aperture(scene)
    found = inscriptions(scene)
    seen = scene.snapshot
    if area.empty or seen is None:
        return
    # The margins close over it. Its shape takes too long to work out again each time they move.
    shape = TunnelShape(max(canvas.width - 4, area.width), area.height, mouth)
    left = (shape.width - area.width) // 2
    part = slice(None), slice(left, left + area.width)
    air = step_of(scene, Turn.AIR)
    paper, ink = _light(shape, air.shimmer, round(air.throb, 1), scene.tones)
    glyphs = _streaks(shape, turn_as_byte(step_of(scene, Turn.BODY).shimmer * 0.5))
    canvas.paper[area.cells] = paper[part]
    fill_area(canvas, area, glyphs[part], ink[part])
    if found:
        tape = _tape(ByIdentity(found), scene.view.pick)
        flowed = step_of(scene, Turn.WATER).shimmer
        cells, codes, shades = _inscribed(shape, area, canvas.width, ByIdentity(tape), flowed)
        register_run(canvas, tape.run)
        canvas.glyph.ravel()[cells] = codes
        canvas.ink.ravel()[cells] = _inks(scene.tones.void).take(shades)
    elif found is not None:
        words = " Its walls are bare: it has noticed and recalled nothing yet. "
        draw_waiting(canvas, scene, area._replace(y=area.bottom - 4, height=3), words)
    vitality = "vitality absent" if seen.vitality is None else f"vitality {seen.vitality:.2f}"
    feeling = f"feeling {seen.emotion}" if seen.emotion else "feeling absent"
    count = len(found or ())
    thought = scene.panel(Thought)
    derived = " (derived)" if thought and any(one.derived for one in thought.context) else ""
    words = f"{count} thing{'s' if count != 1 else ''} in mind{derived} · {feeling} · {vitality}"
    draw_footing(canvas, scene, area, found or (), words)


def _wave(shimmer: float) -> Floats:
    """Bands of light come out of the far end, where it is brightest, and die at the mouth."""
    return np.asarray(0.5 + 0.5 * np.cos(_BANDS - np.float32(shimmer * 1.5 % (2 * np.pi))))


@cached(2)
def _light(
    shape: TunnelShape, shimmer: float, throb: float, tones: Tones
) -> tuple[Colours, Colours]:
    """Give paper and ink."""
    cells = shaft_of(shape.width, shape.height).cells
    wave = _wave(shimmer)
    void = tones.void
    glow = ramp([void, mix(void, tones.accent, 0.3), mix(tones.accent, tones.light, 0.7)], 48)
    light = _END * (0.9 + 0.1 * throb) + walls_of(*shape).ribs * (0.3 + 0.25 * wave)
    within, dimmed = _light_by_distance(shape.mouth)
    shine = (_SHINE + 0.2 * wave) * dimmed
    return pick(glow, light * within).take(cells), pick(tones.body, shine).take(cells)


@cached(2)
def _light_by_distance(mouth: float) -> tuple[Floats, Floats]:
    """Say how much light each distance keeps: on the paper, and in the ink."""
    within = np.clip((mouth - REACH) * 14 + 0.5, 0, 1)
    return within, np.maximum(within, 0.5)


@cached(2)
def _streaks(shape: TunnelShape, travelled: np.uint8) -> Codes:
    walls = walls_of(*shape)
    depth = shaft_of(shape.width, shape.height).depth
    return glyphs_of_dots((depth - travelled < walls.rays) | walls.hoops)


@cached(2)
def _in_view(shape: TunnelShape, area: Rect, width: int) -> tuple[Indices, Indices, Indices]:
    """Give, for each cell that bears words, its place on the canvas, its ring and its way along."""
    walls = walls_of(*shape)
    columns = walls.columns - (shape.width - area.width) // 2
    seen = (columns >= 0) & (columns < area.width)
    cells = (walls.rows + area.y) * width + columns + area.x
    return cells[seen], walls.ring[seen], walls.along[seen]


@cached(2)
def _inscribed(
    shape: TunnelShape, area: Rect, width: int, words: ByIdentity[_Tape], shimmer: float
) -> tuple[Indices, Codes, Indices]:
    (cells, ring, along), sizes, tape = (
        _in_view(shape, area, width),
        walls_of(*shape).sizes,
        words.value,
    )
    # Near words pass faster than far ones.
    flowed = (shimmer * (1.5 + 6 * sizes.astype(np.float64))).astype(np.intp)
    at = (along + flowed.take(ring)) % len(tape.hues)
    lit = 0.4 + 0.4 * np.minimum(sizes * 1.3, 1)
    lit += 0.25 * _wave(shimmer).take((sizes * (255 / CORNER)).astype(np.intp))
    shade = np.minimum(lit * _SHADES, _SHADES - 1).astype(np.intp).take(ring)
    return cells, tape.run.codes.take(at), tape.hues.take(at) + shade


def view_of(side: _Side, name: str, summary: str, drawing: Draw) -> Mechanism:
    def choices(scene: Scene) -> list[Choice]:
        return choices_of(inscriptions(scene, side))

    return Mechanism(
        name,
        f"Ego Tunnel: {summary}",
        Rank.AMBIENT,
        "view",
        ("mortality",),
        drawing,
        needs=(Thought, Knowledge),
        choices=choices,
        intercept=lambda scene, asked: account_on_enter(scene, asked, name, choices(scene)),
    )


MECHANISM = view_of(inside, NAME, "all that is in its mind", draw)
