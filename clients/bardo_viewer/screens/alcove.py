"""The Alcove: every key, what the signs mean, and the question of the moment."""

from bardo_proto.model.log_browsing import Notable
from bardo_viewer.body.gut import ONSET_SIGNS, TENSION
from bardo_viewer.body.palette import CLOCK_COLOURS, MARKER_COLOURS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.timeline import SIGNS
from bardo_viewer.fragments import BYLINE
from bardo_viewer.fragments.alcove_passage import passage_of
from bardo_viewer.model.commands import GoTo
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, Canvas, Rect
from bardo_viewer.paint.typeset import shorten
from bardo_viewer.screens.screen import Screen

_KEY_COLUMNS = 8
_COLUMN_WIDTH = 34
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
    ("▚▞▚ ▓", "Stochastic clock failing", CLOCK_COLOURS["stochastic"]),
)
_TIMELINE_SIGNS = [(SIGNS[of][0], f"Mark: {words}", SIGNS[of][1]) for of, words in _MOMENTS.items()]


def _band(scene: Scene) -> int:
    """Give the rows that the question takes."""
    return sum(scene.zones.content.height >= least for least in (12, 20))


def _laid_out(scene: Scene) -> tuple[list[tuple[str, str, int]], int, int]:
    """Give the lines, the columns and the rows. Tab puts the player's keys first."""
    body, player = ([(r.text, r.note, scene.tones.speech) for r in of] for of in scene.all_keys)
    parts = [[*body, *_SIGNS], [*player, *_TIMELINE_SIGNS]]
    lines = [line for part in parts[:: -1 if scene.view.other_side else 1] for line in part]
    columns = max(scene.zones.content.width // _COLUMN_WIDTH, 1)
    return lines, columns, min(-(-len(lines) // columns), scene.zones.content.height - _band(scene))


def _furthest_scroll(scene: Scene) -> int:
    lines, columns, rows = _laid_out(scene)
    return max(len(lines) - columns * rows, 0)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, tones, (lines, columns, rows) = scene.zones.content, scene.tones, _laid_out(scene)
    width = area.width // columns
    room = columns * rows
    top = area.y + _band(scene) + (area.height - _band(scene) - rows) // 3
    if _band(scene):
        question = shorten(f"{BYLINE} {passage_of(scene)[0].question}", area.width)
        band = Rect(area.x, area.y + (top - area.y - 1) // 2, area.width, 1)
        canvas.write(
            area.x + (area.width - len(question)) // 2, band.y, question, tones.text, KEPT | ITALIC
        )
        canvas.hotspots.append((band, GoTo("nagel")))
    lines = lines[min(scene.view.help_from, _furthest_scroll(scene)) :]
    if len(lines) > room:
        # From the other side, Tab goes on to the question.
        more = ("↓", "More: the body") if scene.view.other_side else ("tab ↓", "More: the player")
        lines[room - 1 :] = [(*more, tones.speech)]
    _draw_columns(canvas, Rect(area.x, top, width, rows), tones.plain, *lines)


@layer
def _draw_columns(canvas: Canvas, first: Rect, plain: int, *lines: tuple[str, str, int]) -> None:
    for index, (key, meaning, ink) in enumerate(lines):
        x, y = first.x + index // first.height * first.width, first.y + index % first.height
        canvas.write(x, y, key, ink, KEPT | BOLD, limit=_KEY_COLUMNS)
        words = shorten(meaning, first.width - _KEY_COLUMNS - 2)
        canvas.write(x + _KEY_COLUMNS + 1, y, words, plain, KEPT)


def _scroll(scene: Scene, steps: int) -> None:
    scene.view.help_from = min(max(scene.view.help_from + steps, 0), _furthest_scroll(scene))


SCREEN = Screen(
    "?",
    "Alcove: keys and signs",
    draw,
    scroll=_scroll,
    is_never_distorted=True,
    has_other_side=True,
    has_timeline=False,
    needs_golem=False,
)
