"""The Mind from within: three presences that merge as they agree, and part as they do not."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.snapshot import VOICES, Council
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.body.voices import CAST, NO_VOTES, draw_sigil, ghost_ink, words_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten

MAJORITY_SHARE = 0.65


class _Arrangement(NamedTuple):
    """Each voice's left and right edge and its place among the words, then the two dividers."""

    seats: list[tuple[float, float, float]]
    dividers: tuple[float, float]


def _split(dissenter: int) -> _Arrangement:
    majority = [(0.0, MAJORITY_SHARE, place) for place in (0.0, 1.0)]
    seats = [*majority[:dissenter], (MAJORITY_SHARE, 1.0, 0.0), *majority[dissenter:]]
    return _Arrangement(seats, (MAJORITY_SHARE, MAJORITY_SHARE))


_THIRDS = _Arrangement([(at / 3, (at + 1) / 3, 0) for at in range(3)], (1 / 3, 2 / 3))
_DIVIDERS = {"three-way": "║", "open": "╎"}
_ARRANGEMENTS = {
    "unanimous": _Arrangement([(0.2, 0.8, place) for place in range(3)], (0.2, 0.8)),
    "three-way": _THIRDS,
    "open": _THIRDS,
    **{voice: _split(at) for at, voice in enumerate(VOICES)},
}


@cached(2)
def _blended(*weights: tuple[str, float]) -> list[list[float]]:
    """Give the three seats, and then the dividers."""
    seats, dividers = (
        sum(np.multiply(_ARRANGEMENTS[name][part], weight) for name, weight in weights)
        for part in (0, 1)
    )
    return [*np.asarray(seats).tolist(), np.asarray(dividers).tolist()]


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    council = scene.council
    if council is None:
        lines = fitted(NO_VOTES, area.width, area.height)
        y = area.y + (area.height - len(lines)) // 2
        draw_lines(canvas, area.x + area.width // 2, y, lines, scene.tones.text, centred=True)
        return
    layout = (
        council.layout
        if scene.moves
        else {max(council.layout, key=council.layout.__getitem__): 1.0}
    )
    *seats, dividers = _blended(*layout.items())
    unity = layout.get("unanimous", 0.0)
    for voice, (left, right, place) in zip(VOICES, seats, strict=True):
        x = area.x + round(left * area.width)
        panel = Rect(x + 2, area.y, area.x + round(right * area.width) - x - 4, area.height)
        _draw_presence(canvas, scene, council, panel, voice, place, unity, layout.get(voice, 0.0))
    if unity < 0.9:
        glyph = _DIVIDERS.get(max(layout, key=layout.__getitem__), "┃")
        ink = mix(
            scene.tones.void,
            scene.tones.light if glyph == "┃" else scene.tones.bone,
            round(1 - unity, 1),
        )
        for divider in dividers:
            line = Rect(area.x + round(divider * area.width), area.y, 1, area.height)
            canvas.glyph[line.cells], canvas.ink[line.cells], canvas.style[line.cells] = (
                ord(glyph),
                ink,
                BONE,
            )


def _draw_presence(
    canvas: Canvas,
    scene: Scene,
    council: Council,
    panel: Rect,
    voice: str,
    place: float,
    unity: float,
    dissent: float,
) -> None:
    vote = next((vote for vote in council.votes if vote.voice == voice), None)
    sureness = 0.5 if vote is None or vote.confidence is None else vote.confidence
    ink = mix(CAST[voice].colour, scene.tones.speech, round(unity, 1))
    # Dimmer, but still to be read.
    ink = mix(
        ink, scene.tones.void, round(0.22 * max(dissent, 0.6 * (1 - sureness) * (1 - unity)), 2)
    )
    rows = min(max(panel.height // 7, 2), 4)
    # Alone in its panel, a voice has the rows of all three.
    alone = dissent + sum(council.layout.get(name, 0) for name in _DIVIDERS) > 0.5
    sigil = panel._replace(height=max(panel.height - 3 * rows, 0))
    draw_sigil(canvas, scene, sigil, voice, 0.65 + 0.3 * sureness, ink)
    y = sigil.bottom + round(place * rows)
    centre = panel.x + panel.width // 2
    verdict = vote.verdict.upper() if vote and vote.verdict else "…"
    if y < panel.bottom:
        heading = shorten(f"{voice.upper()} · {verdict}", panel.width)
        draw_lines(canvas, centre, y, [heading], ink, URGENT | BOLD, centred=True)
    lines = (
        fitted(
            words_of(vote),
            panel.width,
            min(rows * (1 + (2 if alone else 0)) - 1, panel.bottom - y - 1),
        )
        if vote and vote.text
        else []
    )
    glow = max((ghost.glow for ghost in council.ghosts if ghost.vote == vote), default=0.0)
    ink = max(ink, ghost_ink(scene, voice, glow)) if glow else ink
    draw_lines(canvas, centre, y + 1, lines, ink, URGENT | CAST[voice].style, centred=True)
