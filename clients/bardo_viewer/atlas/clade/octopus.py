"""The clade as one animal: the coordinator is its head, and each Golem an arm of its own mind."""

import math

import numpy as np

from bardo_proto.model.atlas.world import Clade
from bardo_viewer.atlas.clade.shared_drawing import (
    LIGHTS,
    CladeMembers,
    Label,
    add_comet,
    clade_view,
)
from bardo_viewer.body.eyes import EYES, SHUT, draw_eye_pair
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE, LABEL, ROSE, ROSE_BRIGHT
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.draw.curves import GlyphLayer, Sketch
from bardo_viewer.draw.light import fade_ramp, lighten, radial_light
from bardo_viewer.draw.stipple import dot_offsets, glyphs_of_dots, stipple_thresholds
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import ITALIC, KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import pick
from bardo_viewer.paint.typeset import shorten

_ALONG = np.linspace(0, 1, 130, dtype=np.float32)
_ACROSS = np.linspace(-1, 1, 7, dtype=np.float32)[:, None]
# Lit on its back, dim within, and with a row of suckers below.
_SKIN = np.array([1, 0.8, 0.7, 0.6, 0.55, 0, 0.95], np.float32)[:, None] * np.ones_like(_ALONG)
_SKIN[-1, np.arange(len(_ALONG)) % 6 > 2] = 0
_SEVERED = _SKIN * (_ALONG > 0.38)
_NECK = 0.42
_STEPS_PER_S = 15


def _arms(width: int, height: int, phases: Floats) -> tuple[Floats, Floats]:
    """Give each arm's spine, as x and y, and its heading."""
    count = len(phases)
    phase = phases.astype(np.float32)[:, None]
    side = ((np.arange(count, dtype=np.float32) + 0.5) / count * 2 - 1)[:, None]
    curl = np.where(side < 0, np.float32(-1), np.float32(1))
    heading = side * (1.1 + 1.6 * np.minimum(_ALONG, 0.4))
    heading += 0.75 * np.sqrt(_ALONG) * np.sin(_ALONG * 8 - phase)
    heading += curl * _ALONG**7 * (6.5 + 1.5 * np.sin(phase * 0.5))
    pace = (1.25 - 0.85 * _ALONG**3) / len(_ALONG)
    down = height * 4 * (1 - _NECK)
    x = np.cumsum(np.sin(heading) * pace, axis=1) * min(width * 0.98, down * 1.9)
    y = np.cumsum(np.cos(heading) * pace, axis=1) * down * 1.02
    return np.stack([x + width + side * height * 0.35, y + height * 4 * _NECK], axis=1), heading


@cached(4)
def _name_places(width: int, height: int, count: int, room: int) -> list[tuple[int, int]]:
    """Place each name under its arm's usual tip, so that it keeps still, and clear of the rest."""
    poses = [_arms(width, height, np.full(count, turn * math.pi / 2))[0] for turn in range(8)]
    tips = np.mean(poses, axis=0)[:, :, -12].tolist()
    places: dict[int, tuple[int, int]] = {}
    for at in sorted(range(count), key=lambda at: -tips[at][1]):
        x, y = int(tips[at][0] / 2), min(int(tips[at][1] / 4) + 2, height - 2)
        while any(abs(x - left) < room - 1 and abs(y - top) < 2 for left, top in places.values()):
            y -= 1
        places[at] = x, y
    return [places[at] for at in range(count)]


@cached(2)
def _head(width: int, height: int) -> tuple[GlyphLayer, Codes]:
    across, down = dot_offsets(width, height)
    tall = height * 4 * _NECK * 0.56
    y = (down + height * 2) / tall - 1
    round_ = np.hypot(across / (tall * (0.92 - 0.22 * np.clip(y, -1, 1))), y)
    density = (0.12 + 0.88 * round_**5 + 0.25 * np.maximum(-across / tall - y, 0)) * (round_ < 1)
    glyphs = glyphs_of_dots(density * 255 > stipple_thresholds(width, height))
    ink = pick(fade_ramp(0, ROSE_BRIGHT), 0.55 + 0.6 * density.mean(axis=2))
    paper = radial_light(
        width, height, width, height * 2, max(height * 2.4, width * 0.7), 0x305078
    ).copy()
    lighten(paper, radial_light(width, height, width, tall, tall * 1.7, ROSE))
    return GlyphLayer(np.where(glyphs == SPACE, 0, glyphs), ink), paper


def _draw(canvas: Canvas, scene: Scene, area: Rect, kin: CladeMembers) -> list[Label]:
    size = (area.width, area.height)
    members = kin.members
    clade = scene.panel(Clade)
    head, paper = _head(*size)
    lighten(canvas.paper[area.cells], paper)
    # Each keeps its own time, whether or not the head can reach it. Only death or silence stops it.
    time = math.floor(scene.time * _STEPS_PER_S) / _STEPS_PER_S
    time *= scene.moves and scene.connection.state == "up"
    phases = [
        (one.id + time * (0.8 + one.id % 7 / 8) * (one.life in ("alive", "dying"))) % (2 * math.tau)
        for one in members
    ]
    spines, headings = _arms(*size, np.array(phases))
    girth = _ACROSS * (1 - _ALONG) ** 0.9 * min(area.height * 0.16, 5.5)
    x = spines[:, :1] + girth * np.cos(headings)[:, None]
    y = spines[:, 1:] - girth * np.sin(headings)[:, None]
    sketch = Sketch(*size)
    for at, one in enumerate(members):
        skin = _SEVERED if one.is_offline else _SKIN
        sketch.add(x[at], y[at], one.colour, skin * (0.45 if one.life == "dead" else 1))
    for pulse, share in kin.passing(scene.time):
        if pulse.kind == "signal" and pulse.target is not None:
            add_comet(sketch, scene, spines[pulse.target], share, LIGHTS["testament"])
    head.draw(canvas, area)
    sketch.layer().draw(canvas, area)
    signal = clade.signal if clade else None
    eyes = area.x + area.width // 2, area.y + round(area.height * _NECK * 0.72)
    draw_eye_pair(canvas, *eyes, EYES["trust"] if signal else SHUT, area.height * 0.62, BONE)
    room = area.width // 2 - area.height // 2 - 4
    if signal and room > 8:
        when = f"coordinator, {rough_duration(scene.time - signal[0])} ago"
        canvas.write(area.right - room, area.y, shorten(when, room), LABEL, KEPT)
        lines = fitted(signal[1], room, min(area.height // 6, 3))
        draw_lines(canvas, area.right - room, area.y + 1, lines, BONE, KEPT | ITALIC)
    room = min(max(area.width * 3 // (2 * len(members)), 13), 20, area.width)
    return [
        Label(one, area.x + column, area.y + row, one.state or one.domain)
        for one, (column, row) in zip(members, _name_places(*size, len(members), room), strict=True)
    ]


MECHANISM = clade_view("octopus", "The clade as one animal", "view", _draw)
