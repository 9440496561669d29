"""The Ganzfeld: with no market to see, a featureless field, and then what the mind puts in it."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.noise import seed_of
from bardo_viewer.atlas.fragments.fragment import write_remark
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, account_on_enter
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.array_types import Bytes, Indices, as_bytes, turn_as_byte
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import REACH, shaft_of, sky
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.draw.stipple import marks_of_dots, stipple_thresholds
from bardo_viewer.model.commands import Explain, Pick
from bardo_viewer.paint.cached_layers import Marks
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import ITALIC, KEPT, SPACE, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.hotspots import Command

NAME = "ganzfeld"
_FIELD = 0x1C2434
_ENTRY = 0x8C9CD4
_SKILL = 0x7CC0B4
_WORDS = 0xDCE0F0
_FADES_IN_S = 1.0
_BLANK_S = 5.0
# One surfaces at this interval, and lasts for as long as it takes this many to.
_EVERY_S = 3.2
_AT_ONCE = 3
_LASTS_S = _EVERY_S * _AT_ONCE
_ENTRIES = 6
_SKILLS = 3
_TURNS = tuple(Turn)
# The deprived eye sees a few constant forms (Klüver, 1966). Each is two waves that cross, given as
# (rings, arms): a tunnel, spirals, a fan, a cobweb, a honeycomb.
_FORMS = (
    ((2, 0), (1, 1)),
    ((1, 5), (1, -8)),
    ((1, 3), (1, 3)),
    ((2, 0), (0, 12)),
    ((2, 9), (2, -9)),
)
_ABREAST_FROM = 110
_DIMMING = np.maximum(1 - REACH * 1.42, 0)
_PLACES = ((0.5, 0.52), (0.2, 0.62), (0.8, 0.44), (0.48, 0.6), (0.19, 0.42), (0.81, 0.64))


class _Vision(NamedTuple):
    text: str
    note: str
    colour: int
    position: int


@cached(2)
def _entries_to_show(known: ByIdentity[Knowledge]) -> list[_Vision]:
    """List the most retrieved first, and a skill after every second entry."""
    written = (entry for entry in known.value.entries.values() if entry.text)
    entries = sorted(written, key=lambda entry: (-entry.retrievals, entry.id))[:_ENTRIES]
    skills = sorted(known.value.skills.values(), key=lambda one: (-one.uses, one.name))[:_SKILLS]
    visions = [
        _Vision(e.text or "", f"{e.kind} · retrieved {e.retrievals}×", _ENTRY, e.position)
        for e in entries
    ]
    for index, skill in enumerate(skills):
        note = f"skill {skill.name} · used {skill.uses}×"
        visions.insert(
            3 * index + 2, _Vision(skill.text or skill.name, note, _SKILL, skill.position)
        )
    return visions


def _surfaced(scene: Scene) -> list[tuple[int, float, _Vision]]:
    """Give what has surfaced, each with its turn and how far through its life it is."""
    episode = scene.episode(NAME)
    known = scene.panel(Knowledge)
    visions = _entries_to_show(ByIdentity(known)) if known else []
    turns = (scene.time - episode.since - _BLANK_S) / _EVERY_S if episode else -1.0
    if turns < 0 or not visions:
        return []
    return [
        (turn, (turns - turn) / _AT_ONCE, visions[turn % len(visions)])
        for turn in range(max(int(turns) - _AT_ONCE + 1, 0), int(turns) + 1)
    ]


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = sky(scene)
    episode = scene.episode(NAME)
    age_s = scene.time - episode.since if episode else 0.0
    # Nothing moves its mood now but itself, and the field drifts with that.
    drift = round(0.05 * smooth((age_s - _BLANK_S) / _BLANK_S), 2)
    field = mix(_FIELD, scene.tones.accent, drift)
    field = mix(scene.tones.void, field, round(age_s / _FADES_IN_S, 1) if scene.moves else 1)
    canvas.paper[area.cells], canvas.style[area.cells] = field, SPARED
    scene.bearing.is_clear = True
    surfaced = _surfaced(scene)
    since = episode.since if episode else 0.0
    for turn, _, vision in surfaced:
        # The three that show at once move in turns.
        then = step_time(scene, _TURNS[turn % _AT_ONCE])
        aged = 0.5 if then is None else _life_at(then - since, turn)
        kind = (turn + seed_of(scene.golem)) % len(_FORMS)
        box, dots, inks, glow = _entry_picture(area, turn, kind, aged, field, vision.colour)
        dots.draw(canvas, inks)
        paper = canvas.paper[box.cells]
        np.maximum(paper, glow, out=paper)
    for turn, life, vision in surfaced:
        _draw_words(canvas, scene, area, field, turn, life if scene.moves else 0.5, vision)
    if age_s >= _BLANK_S and not surfaced and scene.panel(Knowledge):
        words = "Nothing surfaces: it has told of no lesson or skill."
        padded_caption(canvas, area.width // 2, area.height // 2, words, _ENTRY, area.width)


def _life_at(age_s: float, turn: int) -> float:
    return min(max((age_s - _BLANK_S - turn * _EVERY_S) / _LASTS_S, 0), 1)


def _centre(area: Rect, turn: int) -> tuple[int, int]:
    across, down = _PLACES[turn % len(_PLACES)]
    if area.width < _ABREAST_FROM:  # so they keep to their own rows
        down = (0.55, 0.8, 0.3)[turn % _AT_ONCE]
    return round(across * area.width), round(down * area.height)


class _Form(NamedTuple):
    """As much of it as is on screen."""

    box: Rect
    waves: tuple[Bytes, Bytes]
    # How bright the whole must be for each dot to show: the rim comes last, and goes first.
    threshold: Bytes
    # For each cell: its distance from the centre.
    reach: Indices


@cached(1)
def _threshold(rows: int) -> Bytes:
    rim = shaft_of(rows * 2, rows, 1.6).reach * np.float32(1.42 / 255)
    threshold = as_bytes(0.62 * rim**1.5 + stipple_thresholds(rows * 2, rows) * rim**2 / 400)
    threshold[rim > 1] = 255
    return threshold


@cached(_AT_ONCE + 1)
def _form(area: Rect, turn: int, kind: int) -> _Form:
    rows, (x, y) = max(min(area.height * 9 // 10, area.width * 3 // 10), 4), _centre(area, turn)
    shaft = shaft_of(rows * 2, rows, 1.6)
    left = x - rows
    top = y - rows // 2
    x, y = max(left, 0), max(top, 0)
    box = Rect(x, y, min(left + 2 * rows, area.right) - x, min(top + rows, area.bottom) - y)
    part = box._replace(x=x - left, y=y - top).cells
    one, other = (
        shaft.depth[part] * np.uint8(rings) + shaft.bearing[part] * np.uint8(arms % 256)
        for rings, arms in _FORMS[kind]
    )
    return _Form(box, (one, other), _threshold(rows)[part].copy(), shaft.cells[part].copy())


@cached(_AT_ONCE + 1)
def _entry_picture(
    area: Rect, turn: int, kind: int, life: float, field: int, colour: int
) -> tuple[Rect, Marks, Colours, Colours]:
    """Give its place, its dots, their inks and its paper."""
    box, (one, other), threshold, reach = _form(area, turn, kind)
    strength = math.sin(math.pi * life) ** 0.7
    lines = (one - turn_as_byte(life * 2.5) < 46) | (other + turn_as_byte(life * 1.5) < 46)
    dots = marks_of_dots(lines & (threshold < int(250 * strength)), box, area.width, reach)
    light = _DIMMING * strength
    inks = pick(fade_ramp(field, colour, 0.9, 12), light**0.7 + 0.1)
    return box, dots, inks, pick(fade_ramp(field, colour, 0.2, 12), light**1.6).take(reach)


@cached(32)
def _letter_order(text: str, cells: int) -> Floats:
    """Say when each letter condenses. A figure comes whole, or it would read as another."""
    lot = hashed(text, 0, np.arange(cells))
    is_figure = [char.isdigit() or char in ".,-+" or not char.isascii() for char in text]
    return np.where(is_figure, np.float32(0.5), lot) if len(text) == cells else lot * 0 + 0.5


def _draw_words(
    canvas: Canvas, scene: Scene, area: Rect, field: int, turn: int, life: float, vision: _Vision
) -> None:
    if area.width < _ABREAST_FROM:  # a quarter of the height each, with its note
        room = min(area.width, 40) - 2
        rows = max(area.height // 4 - 1, 1)
    else:
        room = area.width * 29 // 100
        rows = area.height
    (x, y), clarity = _centre(area, turn), smooth(min(life - 0.02, 0.96 - life) / 0.14)
    lines = fitted(vision.text, min(room, 48) - 2, min(rows, 2 + (area.height > 30)))
    ink = mix(field, _WORDS, round(0.3 + 0.7 * clarity, 1))
    top = y - len(lines) // 2
    for row, line in enumerate(lines):
        if clarity > 0 and 0 <= top + row < area.bottom:
            place = padded_caption(canvas, x, top + row, line, ink, room)
            canvas.hotspots.append((place, Pick(str(vision.position))))
            if clarity < 1 and canvas.holds(place):
                vapour = _letter_order(f" {line} ", place.width) > clarity
                canvas.glyph[place.y, place.x : place.right][vapour] = SPACE
    if clarity > 0.6 and top + len(lines) < area.bottom:
        sign = "▸ " * (scene.view.pick == str(vision.position))
        padded_caption(
            canvas, x, top + len(lines), sign + vision.note, vision.colour, room, KEPT | ITALIC
        )


def _choices(scene: Scene) -> list[Choice]:
    found = dict.fromkeys(vision.position for _, _, vision in _surfaced(scene))
    return [Choice(str(position), Explain(f"event/{position}")) for position in found]


def _intercept(scene: Scene, command: Command) -> Command | None:
    return account_on_enter(scene, command, NAME, _choices(scene))


def _shows(scene: Scene) -> bool:
    seen = scene.snapshot
    is_alive = seen is not None and seen.life == "alive"
    return is_alive and not scene.is_stale and not scene.view.traits.is_ambient


MECHANISM = Mechanism(
    NAME,
    "The market feed is silent",
    Rank.BACKGROUND,
    "whole",
    None,
    draw,
    episode=NAME,
    shows=_shows,
    needs=(Knowledge,),
    distort=lambda canvas, scene: write_remark(canvas, scene, NAME),
    choices=_choices,
    intercept=_intercept,
    # An outage can last for hours.
    yields_to_screens=True,
)
