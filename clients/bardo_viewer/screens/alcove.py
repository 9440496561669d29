"""The Alcove: every key, and what the signs mean."""

from bardo_proto.browsing import Notable
from bardo_viewer.body.gut import ONSET_SIGNS, TENSION
from bardo_viewer.body.palette import CLOCK_COLOURS, MARKER_COLOURS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.timeline import SIGNS
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas
from bardo_viewer.paint.typeset import shorten

_KEY_COLUMNS, _COLUMN_WIDTH = 8, 34
_MOMENTS = {
    Notable.CONSCIOUSNESS: "consciousness",
    Notable.GAP: "a gap begins",
    Notable.PHASE: "a new phase",
    Notable.BIRTH: "birth",
    Notable.DEATH: "death",
    Notable.BOOKMARK: "a bookmark",
}
# The warning's own sign is never drawn but when a warning starts, so it is told in words.
_SIGNS = (
    ("ripples", "The gut warns", MARKER_COLOURS["negative"]),
    (ONSET_SIGNS["positive"], "The gut hopes", MARKER_COLOURS["positive"]),
    (ONSET_SIGNS["startle"], "A startle", MARKER_COLOURS["startle"]),
    (TENSION, "A feeling, held", MARKER_COLOURS["negative"]),
    ("$", "Economic clock failing", CLOCK_COLOURS["economic"]),
    ("░", "Epistemic clock failing", CLOCK_COLOURS["epistemic"]),
    ("▓", "Stochastic clock failing", CLOCK_COLOURS["stochastic"]),
    *(
        (SIGNS[moment][0], f"Timeline: {words}", SIGNS[moment][1])
        for moment, words in _MOMENTS.items()
    ),
)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, tones = scene.zones.content, scene.tones
    keys = [(row.text, row.note, tones.speech) for row in scene.all_keys]
    columns = max(area.width // _COLUMN_WIDTH, 1)
    rows = min(-(-(len(keys) + len(_SIGNS)) // columns), area.height)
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
