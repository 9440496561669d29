"""The air of the screen: noise, scanlines and fringes of colour. None of it touches a word."""

import numpy as np

from bardo_viewer.body.noise import glyphs_of, lots
from bardo_viewer.body.palette import DREAM, ROSE
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.braille import BLANK
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas
from bardo_viewer.paint.colour import mix, scaled

NOISE_GLYPHS = "░·∙˙"
_NOISE = 0x3A2030
_NOISE_CHANGES_PER_S = 2
_SCANLINE_AT_REST, _SCANLINE_MOVES_S = 0.08, 45.0
_FRINGES_ABOVE_AROUSAL = 0.4
_BRIGHT = 205


def _is_on(scene: Scene) -> bool:
    return scene.moves and scene.distorts and not scene.is_stale


def add_noise(canvas: Canvas, scene: Scene) -> None:
    """Of a thriving Golem's empty cells, 0.1% when it is dormant and 0.5% when it races."""
    if not _is_on(scene):
        return
    share = scene.season.noise_share * (1 + scene.mood.arousal * 2 / 3)
    count, spell = (
        round(share * canvas.width * scene.zones.gut.y),
        int(scene.shimmer * _NOISE_CHANGES_PER_S),
    )
    place, look, *_ = lots(scene.golem + "noise", canvas.glyph.size // 28 + 1, spell)[:, :count]
    cells = (place * canvas.width * scene.zones.gut.y).astype(np.intp)
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    free = (glyph.take(cells, mode="clip") == SPACE) & (style.take(cells, mode="clip") == 0)
    glyph.put(cells[free], glyphs_of(NOISE_GLYPHS, look[free]), mode="clip")
    ink.put(cells[free], _NOISE, mode="clip")


def add_scanlines(canvas: Canvas, scene: Scene) -> None:
    if not _is_on(scene):
        return
    depth = _SCANLINE_AT_REST * (1 + max(scene.mood.arousal, 0)) + scene.season.scanlines
    _, ink, paper, style = canvas.planes[:, int(scene.shimmer / _SCANLINE_MOVES_S) % 2 :: 2]
    gain = 1 - round(depth, 2)
    np.copyto(ink, scaled(ink, gain), where=style & (URGENT | BONE) == 0)
    # No darker than the void: a step there is a large share of so little light.
    np.maximum(scaled(paper, gain), np.minimum(paper, scene.tones.void), out=paper)


def split_colours(canvas: Canvas, scene: Scene) -> None:
    """Bright dots cast a rose copy to their left and an indigo one to their right."""
    strength = (scene.mood.arousal - _FRINGES_ABOVE_AROUSAL) / (1 - _FRINGES_ABOVE_AROUSAL)
    if strength <= 0 or not _is_on(scene):
        return
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    dots = np.flatnonzero(glyph[1:-1] >= BLANK) + 1
    own = ink.take(dots)
    is_bright = np.maximum(own >> 16, own & 255) >= _BRIGHT
    bright = dots[is_bright & (style.take(dots) & URGENT == 0) & (glyph.take(dots) < BLANK + 256)]
    shapes = glyph.take(bright)
    for offset, colour in ((-1, ROSE), (1, mix(DREAM, 0x6060E0, 0.5))):
        free = (glyph.take(bright + offset) == SPACE) & (style.take(bright + offset) == 0)
        glyph.put(bright[free] + offset, shapes[free])
        ink.put(
            bright[free] + offset, mix(scene.tones.void, colour, round(0.25 + 0.55 * strength, 1))
        )
