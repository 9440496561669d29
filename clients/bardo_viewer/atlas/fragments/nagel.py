"""Nagel's question, among the Alcove's passages. The Golem looks back, and nothing answers."""

from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.spectre import draw_spectre
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.fragments import HEADING, passages
from bardo_viewer.fragments.alcove_passage import TURN_S, passage_of
from bardo_viewer.model.commands import Explain, Scroll
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix

# The passage is spoken, there is a pause, and the question is left to hang.
_SPOKEN_S = 4.0
_ASKED_AT_S = 5.0
_FADE_S = 2.0
_WIDEST = 56
_BESIDE_FROM = 66


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, tones, (passage, age_s) = scene.zones.content, scene.tones, passage_of(scene)
    age_s = age_s if scene.moves else TURN_S / 2
    if area.width >= _BESIDE_FROM and area.height >= 8:
        body = area._replace(width=area.width * 2 // 5, height=area.height + 1)
        draw_spectre(canvas, scene, body, particles)
        area = Rect(body.right + 3, area.y, area.width - body.width - 3, area.height)
    width = min(area.width, _WIDEST)
    x = area.x + (area.width - width) // 3
    question = fitted(passage.question, width, area.height)
    source = f"{HEADING}, after {passage.after}" if passage.after else HEADING
    credit = [source if len(source) <= width else HEADING] if area.height > 5 else []
    text = fitted(passage.text, width, area.height - len(question) - 1 - 2 * len(credit))
    y = area.y + max(area.height - len(text) - len(question) - 1 - 2 * len(credit), 0) * 2 // 5
    leaving = min((TURN_S - age_s) / _FADE_S, 1)
    draw_lines(canvas, x, y, credit, mix(tones.void, LABEL, leaving), KEPT | ITALIC)
    y += 2 * len(credit)
    draw_lines(canvas, x, y, text, mix(tones.void, tones.plain, leaving), KEPT, age_s / _SPOKEN_S)
    if (light := round(min((age_s - _ASKED_AT_S) / _FADE_S, leaving), 1)) > 0:
        y += len(text) + bool(text)
        draw_lines(canvas, x, y, question, mix(tones.void, tones.speech, light), KEPT | BOLD)


MECHANISM = Mechanism(
    "nagel",
    "What is it like to be a Golem?",
    Rank.AMBIENT,
    "view",
    ("alcove",),
    _draw,
    choices=lambda scene: [Choice(str(n), Explain("nagel")) for n in range(len(passages()))],
    hints=(Row("↑↓", "another", Scroll(1)),),
)
