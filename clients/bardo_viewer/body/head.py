"""HEAD: who this is, its phase, and its latest decision."""

from bardo_viewer.body.palette import BONE_DIM, LABEL, PHASE_COLOURS, ROSE_BRIGHT, WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import footnote, span
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, width_of, wrap

# A decision dims as it ages, so that an old one is not taken for news.
_FRESH_S = 30.0


def draw_title(canvas: Canvas, scene: Scene, area: Rect) -> None:
    seen, tones = scene.snapshot, scene.tones
    state = []
    if seen and seen.emotion and seen.life != "dead":
        state.append((f" {seen.emotion} ", tones.accent))
    if seen and seen.life != "alive":
        state.append((f" † {seen.life.upper()} ", ROSE_BRIGHT))
    elif seen and seen.phase:
        state.append((f" {seen.phase.upper()} ", PHASE_COLOURS.get(seen.phase, tones.text)))
    label = " simulated " if seen and seen.simulated else ""
    room = area.width - 14 - width_of(label)
    while len(state) > 1 and sum(width_of(word) + 1 for word, _ in state) > room - 8:
        del state[0]
    x = area.right - 2
    for word, ink in reversed(state):
        x -= width_of(word) + 1
        canvas.write(x, area.y, word, ink)
    name = shorten(seen.golem if seen else "bardo", max(x - area.x - 10 - width_of(label), 1))
    x = canvas.write(area.x + 3, area.y, f" ⌈ {name} ⌋ ", tones.light, URGENT | BOLD)
    canvas.write(x + 1, area.y, label, WARNING)


def fits_in_head(scene: Scene, area: Rect) -> bool:
    entry = scene.decision
    return entry is None or len(wrap(entry.cue.text, area.width)) <= area.height


def draw_decision(canvas: Canvas, scene: Scene, area: Rect) -> None:
    entry = scene.decision
    if entry is None or scene.snapshot is None:
        return
    lines = list(wrap(entry.cue.text, area.width))
    if len(lines) > area.height:
        lines[area.height - 1 :] = [shorten(" ".join(lines[area.height - 1 :][:2]), area.width)]
    age_s = scene.snapshot.time - entry.cue.began
    ink = mix(scene.tones.speech, BONE_DIM, 0.5 * round(min(age_s / _FRESH_S, 1), 1))
    typed = scene.typed_share(entry.cue.entry)
    draw_typed(canvas, area.x, area.y, lines, ink, typed, URGENT | BOLD)
    if len(lines) < area.height and typed == 1:
        note = " · ".join(filter(None, [footnote(entry), f"{span(age_s)} ago"]))
        canvas.write(area.x, area.y + len(lines), shorten(note, area.width), LABEL)


def draw_typed(
    canvas: Canvas, x: int, y: int, lines: list[str], ink: int, share: float, style: int = URGENT
) -> None:
    """A share of the text, in whole words, and never less than the first."""
    words = [line.split(" ") for line in lines]
    left = max(round(share * sum(map(len, words))), 1)
    for row, line in enumerate(words):
        if left > 0:
            canvas.write(x, y + row, " ".join(line[:left]), ink, style)
        left -= len(line)
