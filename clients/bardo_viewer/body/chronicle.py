"""The history beside the body: decisions and turning points, newest first."""

from bardo_proto.cues import Notice
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.body.head import fits_in_head
from bardo_viewer.body.palette import DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted, in_mood, spoken_share, style_of
from bardo_viewer.body.words import footnote, span
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten

_AGE_COLUMNS = 8


def draw_chronicle(canvas: Canvas, scene: Scene, area: Rect) -> None:
    if scene.snapshot is None:
        return
    x, y, width = area.x + _AGE_COLUMNS, area.y, area.width - _AGE_COLUMNS
    top = scene.view.scrolled_to
    if top is not None:
        canvas.write(x, y - 1, shorten("↑ newer above · esc returns", width), LABEL)
    elif scene.distorts:  # a sad Golem's words slide toward the floor
        y += round(scene.feels("sadness") * area.height / 3)
    in_head = scene.decision if fits_in_head(scene) else None
    unevenness = -scene.mood.dominance * 0.5 * scene.distorts
    for entry in reversed(scene.entries):
        cue = entry.cue
        if y >= area.bottom:
            break
        if entry is in_head or (top is not None and cue.entry > top):
            continue
        age = span(scene.snapshot.time - cue.began).replace("days", "d")
        canvas.write(x - 2 - len(age), y, age, LABEL)
        is_news = entry is scene.decision or isinstance(cue, Notice)
        lines = fitted(cue.text if is_news else in_mood(scene, cue.text), width, area.bottom - y)
        newness = max(1 - 3 * (y - area.y) // area.height / 2, 0)
        ink = (
            DREAM_LIT
            if isinstance(cue, Notice)
            else mix(scene.tones.text, scene.tones.plain, 0.6 * newness)
        )
        share = spoken_share(scene, cue.entry) if entry is scene.decision else 1.0
        draw_lines(canvas, x, y, lines, ink, style_of(scene), share)
        canvas.hotspots.append((Rect(area.x, y, area.width, len(lines)), f"read {cue.entry}"))
        y += len(lines)
        if y < area.bottom and (note := footnote(scene, entry)):
            canvas.write(x, y, shorten(note, width), LABEL)
            y += 1
        y += (area.height >= 16) + (unit_noise(seed_of(scene.golem), cue.entry) < unevenness)
