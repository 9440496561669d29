"""HEAD: who this is, its phase, and its latest decision."""

from bardo_proto.model.cues import Decision
from bardo_viewer.body.palette import BONE, BONE_DIM, LABEL, PHASE_COLOURS, ROSE_BRIGHT, WARNING
from bardo_viewer.body.run_evidence import status_words
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import footnote, rough_duration
from bardo_viewer.body.typography import (
    diction_of,
    draw_lines,
    fitted,
    in_mood,
    spaced,
    spoken_share,
    wavering,
)
from bardo_viewer.model.commands import OpenList, ReadEntry
from bardo_viewer.model.history import HistoryEntry
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.canvas import BOLD, KEPT, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, shorten_between_words, width_of, wrap

# A decision dims as it ages, so that an old one is not taken for news.
_DIMS_OVER_S = 30.0
# For this long it can be read exactly, whatever state the Golem is in.
_INTACT_S = 6.0
_AFTERIMAGE_S = 2.0


def draw_title(canvas: Canvas, scene: Scene, area: Rect, screen: str | None) -> None:
    seen = scene.snapshot
    tones = scene.tones
    state = []
    if seen and seen.life != "dead":
        if seen.regime:
            state.append((spaced(scene, wavering(scene, "regime", seen.regime), most=1), LABEL))
        if seen.emotion and not (scene.run and scene.is_stale):
            state.append(
                (
                    spaced(scene, wavering(scene, "emotion", seen.emotion), most=1),
                    tones.label_accent,
                )
            )
    if seen and seen.life != "alive":
        state.append((f"† {seen.life.upper()}", ROSE_BRIGHT))
    elif run := scene.run:
        state.append((status_words(run), STATUS_COLOURS[run.sign]))
    elif seen and seen.phase:
        ink = PHASE_COLOURS.get(seen.phase, tones.text)
        state.append((wavering(scene, "phase", seen.phase).upper(), ink))
    label = " simulated " if seen and seen.simulated else ""
    heading = f" {spaced(scene, screen.upper())} " if screen else ""
    _draw_title(canvas, area, scene.golem, label, heading, tuple(state), (tones.light, tones.text))


@layer
def _draw_title(
    canvas: Canvas,
    area: Rect,
    golem: str,
    label: str,
    heading: str,
    words: tuple[tuple[str, int], ...],
    inks: tuple[int, int],
) -> None:
    state, (light, text) = list(words), inks
    room = area.width - 20 - width_of(label)
    while len(state) > 1 and sum(width_of(word) + 3 for word, _ in state) > room:
        del state[0]
    if state and width_of(state[0][0]) + 3 > room:
        word, ink = state[0]
        label = label if area.width >= 40 else label[:4] + (" " if label else "")
        state = [(shorten(word.partition("|")[0], area.width - 18 - width_of(label)), ink)]
    x = area.right - 2
    for word, ink in reversed(state):
        x -= width_of(word) + 3
        canvas.write(x, area.y, f" {word} ", ink, KEPT)
    room = x - area.x - 10 - width_of(label)
    name = shorten(golem or "bardo", max(room, 1))
    x = canvas.write(area.x + 3, area.y, f" ⌈ {name} ⌋ ", light, KEPT | BOLD)
    canvas.hotspots.append((Rect(area.x + 3, area.y, x - area.x - 3, 1), OpenList("golems")))
    x = canvas.write(x + 1, area.y, label, WARNING, KEPT)
    if len(heading) < room - width_of(name):
        canvas.write(x + 1, area.y, heading, text, KEPT)


def fits_in_head(scene: Scene) -> bool:
    entry = scene.decision
    area = scene.zones.head
    return entry is None or len(wrap(entry.cue.text, area.width)) <= area.height


def draw_decision(canvas: Canvas, scene: Scene, area: Rect, centred: bool = False) -> None:
    entry = scene.decision
    if entry is None or scene.snapshot is None:
        return
    age_s = scene.snapshot.time - entry.cue.began
    share = spoken_share(scene, entry.cue.entry)
    spoken = scene.spoken
    shown_s = spoken.age_s if spoken and entry.cue.entry >= spoken.entry else age_s
    intact = shown_s < _INTACT_S or share < 1 or scene.run is not None
    lines = fitted(
        entry.cue.text if intact else in_mood(scene, entry.cue.text), area.width, area.height
    )
    ink = mix(scene.tones.speech, BONE_DIM, 0.5 * round(min(max(age_s, 0) / _DIMS_OVER_S, 1), 1))
    x = area.x + area.width // 2 if centred else area.x
    draw_lines(canvas, x, area.y, lines, ink, (KEPT if intact else URGENT) | BOLD, share, centred)
    if len(lines) < area.height and share == 1:
        note = " · ".join(
            filter(None, [footnote(diction_of(scene), entry), f"{rough_duration(age_s)} ago"])
        )
        note = shorten_between_words(note, area.width)
        draw_lines(canvas, x, area.y + len(lines), [note], LABEL, centred=centred)
    canvas.hotspots.append((area, ReadEntry(entry.cue.entry)))
    if shown_s < _AFTERIMAGE_S and area.y > 1 and scene.moves and scene.distorts and not centred:
        _draw_afterimage(canvas, scene, area, entry, shown_s)


def _draw_afterimage(
    canvas: Canvas, scene: Scene, area: Rect, entry: HistoryEntry, shown_s: float
) -> None:
    """Draw the decision before, burnt in above this one and fading."""
    earlier = (e.cue for e in reversed(scene.entries) if e is not entry)
    if before := next((cue for cue in earlier if isinstance(cue, Decision)), None):
        ink = mix(scene.tones.void, BONE, round(0.3 * (1 - max(shown_s, 0) / _AFTERIMAGE_S), 2))
        canvas.write(area.x, area.y - 1, shorten(before.text, area.width), ink, style=0)
