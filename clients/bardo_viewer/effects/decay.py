"""Failing clocks, felt. Decay puts blocks in place of glyphs, so no digit becomes another."""

import numpy as np

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.noise import glyphs_of, hashed, lots
from bardo_viewer.body.palette import DREAM_LIT, ROSE
from bardo_viewer.body.scene import Scene
from bardo_viewer.effects.stillness import shake
from bardo_viewer.paint.canvas import BONE, SPACE, SPARED, URGENT, Canvas
from bardo_viewer.paint.colour import mix, pick, ramp

CORRUPT_GLYPHS = "░▒⌀"
GLITCH_GLYPHS = "▓█╳▀▄"
_FLICKERS_PER_S = 8
_FEAR_FRAYS = 0.035
# A glitch can start in each slot of the Golem's timeline, and ends within it.
_SLOT_S = 0.25
_STOCHASTIC = (0.1, 0.3, 0.5, 0.7)
_GLITCH_FRAMES = (13, 6, 2.5, 1)
_GLITCH_ROWS = (7, 3, 1, 1)
_GLITCH_WIDTH = (1, 1, 1, 0.3)
_SHAKES_BELOW = 0.2


def corrupt(canvas: Canvas, scene: Scene) -> None:
    share, fraying = scene.frailty.corrupt_share, _FEAR_FRAYS * scene.feels("fear") * scene.distorts
    if scene.snapshot is None or not (share or fraying):
        return
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    cells = np.flatnonzero((glyph != SPACE) & (style & (SPARED | BONE) == 0))
    # Fear eats at the edges of the screen, where failing knowledge eats everywhere.
    outer = np.abs(cells % canvas.width / canvas.width - 0.5) > 0.42
    chance = share + fraying * outer
    spell = int(scene.snapshot.time * _FLICKERS_PER_S) if scene.moves and not scene.is_stale else 0
    lot = hashed(scene.golem + "decay", spell, cells)
    hit = lot < chance
    glyphs = CORRUPT_GLYPHS if scene.frailty.epistemic < 0.4 else CORRUPT_GLYPHS[0]
    glyph.put(cells[hit], glyphs_of(glyphs, (lot[hit] / chance[hit]) ** 2))
    ink.put(cells[hit], mix(scene.tones.void, DREAM_LIT, 0.85))
    style.put(cells[hit], 0)


def glitch(canvas: Canvas, scene: Scene) -> None:
    seen, stochastic = scene.snapshot, scene.frailty.stochastic
    if seen is None or not scene.moves or scene.is_stale:
        return
    slot, within_s = divmod(seen.time, _SLOT_S)
    if (
        unit_noise(seed_of(seen.golem + "glitch"), int(slot))
        >= scene.frailty.glitches_per_s * _SLOT_S
    ):
        return
    frames, rows, reach = (
        np.interp(stochastic, _STOCHASTIC, table)
        for table in (_GLITCH_FRAMES, _GLITCH_ROWS, _GLITCH_WIDTH)
    )
    if within_s * 60 >= frames:
        return
    if stochastic < _SHAKES_BELOW:
        shake(canvas, (int(within_s * 20) % 2 * 2 - 1) * 2)
    place, slip, start, *_ = lots(seen.golem + "tear", round(float(rows)), int(slot))
    y = (place * max(scene.zones.gut.y, 1)).astype(np.intp)[:, None]
    x = np.arange(round(canvas.width * float(reach))) + (
        start[:, None] * canvas.width * (1 - reach)
    ).astype(np.intp)
    x = np.minimum(x, canvas.width - 1)
    # The picture slips sideways, and static breaks through it in runs.
    here = canvas.planes[:, y, x]
    slipped = canvas.planes[:, y, (x + 2 + (slip[:, None] * 9).astype(np.intp)) % canvas.width]
    np.copyto(here, slipped, where=(here[3] | slipped[3]) & URGENT == 0)
    lot = hashed(seen.golem + "static", int(slot), y * 1000 + x // 3) / 0.55
    broken = (lot < 1) & (here[3] & SPARED == 0)
    here[0][broken], here[3][broken] = glyphs_of(GLITCH_GLYPHS, lot[broken]), 0
    here[1][broken] = pick(
        ramp([0x281428, mix(scene.tones.void, ROSE, 0.75)], 6), lot[broken] * 7 % 1
    )
    canvas.planes[:, y, x] = here
