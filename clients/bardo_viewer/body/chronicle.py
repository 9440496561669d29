"""The history beside the body: decisions and turning points, newest first."""

from bardo_proto.cues import Notice
from bardo_viewer.body.head import draw_typed
from bardo_viewer.body.palette import DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import footnote, span
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, wrap

_AGE_COLUMNS = 8


def draw_chronicle(canvas: Canvas, scene: Scene, area: Rect, skip_decision: bool) -> None:
    """With `skip_decision`, the one that the head shows in full is not shown twice."""
    if scene.snapshot is None:
        return
    x, y, width = area.x + _AGE_COLUMNS, area.y, area.width - _AGE_COLUMNS
    if scene.scrolled_to is not None:
        canvas.write(x, y - 1, shorten("↑ newer above · esc returns", width), LABEL)
    airy = area.height >= 16
    for entry in reversed(scene.entries):
        cue = entry.cue
        if y >= area.bottom:
            break
        if (skip_decision and entry is scene.decision) or cue.entry > (
            scene.scrolled_to or cue.entry
        ):
            continue
        age = span(scene.snapshot.time - cue.began).replace("days", "d")
        canvas.write(x - 2 - len(age), y, age, LABEL)
        lines, room = list(wrap(cue.text, width)), area.bottom - y
        if len(lines) > room:
            lines[room - 1 :] = [shorten(" ".join(lines[room - 1 : room + 1]), width)]
        newness = max(1 - 3 * (y - area.y) // area.height / 2, 0)
        ink = mix(scene.tones.text, scene.tones.light, 0.3 * newness)
        typed = scene.typed_share(cue.entry) if entry is scene.decision else 1.0
        draw_typed(canvas, x, y, lines, DREAM_LIT if isinstance(cue, Notice) else ink, typed)
        y += len(lines)
        if y < area.bottom and (note := footnote(entry)):
            canvas.write(x, y, shorten(note, width), LABEL)
            y += 1
        y += airy
