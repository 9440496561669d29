"""The Alcove: every key, and what the signs mean."""

from bardo_viewer.body.gut import ONSET_SIGNS, TENSION
from bardo_viewer.body.palette import CLOCK_COLOURS, MARKER_COLOURS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas
from bardo_viewer.paint.typeset import shorten

_KEY_COLUMNS = 8
# The warning's own sign is never drawn but when a warning starts, so it is told in words.
_SIGNS = (
    ("ripples", "The gut warns", MARKER_COLOURS["negative"]),
    (ONSET_SIGNS["positive"], "The gut hopes", MARKER_COLOURS["positive"]),
    (ONSET_SIGNS["startle"], "A startle", MARKER_COLOURS["startle"]),
    (TENSION, "A feeling, held", MARKER_COLOURS["negative"]),
    ("$", "Economic clock failing", CLOCK_COLOURS["economic"]),
    ("░", "Epistemic clock failing", CLOCK_COLOURS["epistemic"]),
    ("▓", "Stochastic clock failing", CLOCK_COLOURS["stochastic"]),
)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, tones = scene.zones.content, scene.tones
    keys = [(row.text, row.note, tones.speech) for row in scene.all_keys]
    columns = 2 if area.width >= 60 else 1
    fits_apart = columns == 2 and len(keys) <= area.height
    rows = len(keys) if fits_apart else area.height
    width, top = area.width // columns, area.y + (area.height - rows) // 3
    lines, room = [*keys, *_SIGNS], columns * rows
    lines = lines[min(scene.view.help_from, max(len(lines) - room, 0)) :]
    if len(lines) > room:
        lines[room - 1 :] = [("↓", "More", tones.speech)]
    for index, (key, meaning, ink) in enumerate(lines):
        x, y = area.x + index // rows * width, top + index % rows
        canvas.write(x, y, key, ink, KEPT | BOLD, limit=_KEY_COLUMNS)
        canvas.write(
            x + _KEY_COLUMNS + 1, y, shorten(meaning, width - _KEY_COLUMNS - 2), tones.plain, KEPT
        )
