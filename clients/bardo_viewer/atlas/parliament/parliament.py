"""The Extension Parliament: who said what, who quarrelled, and whom the decision followed."""

from bardo_proto.model.atlas.thought import Thought
from bardo_proto.model.cues import Decision
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, draw_waiting, explaining
from bardo_viewer.atlas.mind.colours_and_verdicts import above_verdicts, hue_of
from bardo_viewer.atlas.parliament.chamber import RED, draw_chamber
from bardo_viewer.atlas.parliament.debate import Debate, Speaker, debate_at
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import LABEL, SUCCESS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted, spoken_share
from bardo_viewer.draw.animation_clocks import time_of
from bardo_viewer.draw.captions import Lettering, caption, lettering_of
from bardo_viewer.draw.light import hue_unless_stale
from bardo_viewer.draw.panel_cache_keys import part_of
from bardo_viewer.model.commands import Explain, Pick, Scroll
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.canvas import BOLD, REVERSE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, shorten_between_words, width_of

NO_VOICES = "No debate yet. None of this agent's extensions has spoken."
_FATES = {"followed": ("✓", SUCCESS), "overruled": ("✗", LABEL), None: (" ", LABEL)}
_WIDEST_RECORD = 132
_SMALLEST_CHAMBER = (30, 4)


def draw_parliament(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = above_verdicts(canvas, scene, scene.zones.content, 36)
    thought = scene.panel(Thought)
    if thought is None or not thought.voices:
        draw_waiting(canvas, scene, area, NO_VOICES if thought else "")
        return
    panel = part_of(thought, "voices", "ruling")
    debate = debate_at(panel, time_of(scene))
    width = min(area.width, _WIDEST_RECORD)
    foot = 1 if area.height < 18 else 2 if area.height < 36 else 3
    # Room for seven from the start, or the chamber would shrink with each new voice.
    wanted = max(len(thought.voices), 7)
    rows = min(wanted, max(area.height * 9 // 20, min(area.height - foot, 8)))
    record = Rect(area.x + (area.width - width) // 2, area.bottom - foot - rows, width, rows)
    hall = area._replace(height=record.y - area.y - (foot > 1))
    if (
        hall.width >= _SMALLEST_CHAMBER[0]
        and hall.height >= _SMALLEST_CHAMBER[1]
        and canvas.holds(hall)
    ):
        draw_chamber(canvas, scene, hall, panel, debate)
    _draw_record(canvas, record, debate, lettering_of(scene))
    _draw_ruling(canvas, scene, record._replace(y=record.bottom, height=foot), thought)


@layer
def _draw_record(
    canvas: Canvas, area: Rect, debate: ByIdentity[Debate], lettering: Lettering
) -> None:
    speakers = debate.value.speakers
    names = [one.voice.extension for one in speakers]
    pick = lettering.pick
    room = area.height - (len(speakers) > area.height > 1)
    last = names.index(pick) + room // 2 + 1 if pick in names else len(names)
    first = max(min(last, len(names)) - room, 0)
    widest = min(max([9, *map(width_of, names)]), 14, area.width // 5)
    red = hue_unless_stale(lettering, RED)
    for y, one in enumerate(speakers[first : first + room], area.y):
        name = one.voice.extension
        line = Rect(area.x, y, area.width, 1)
        opponent = None if one.opposes is None else names[one.opposes]
        inks = hue_unless_stale(lettering, hue_of(name)), red
        _draw_minute(canvas, line, one, opponent, name == pick, inks, widest)
        if opponent:
            canvas.paper[line.cells] = mix(lettering.void, red, 0.12)
        canvas.hotspots.append((line, Pick(name)))
    if room < area.height:
        more = f"{first} above, {max(len(names) - first - room, 0)} below · ↑↓"
        caption(canvas, area, area.right, area.bottom - 1, more, LABEL)


def _draw_minute(
    canvas: Canvas,
    line: Rect,
    speaker: Speaker,
    opponent: str | None,
    is_chosen: bool,
    inks: tuple[int, int],
    widest: int,
) -> None:
    (x, y, width, _), voice, fate = line, speaker.voice, speaker.fate
    (hue, red), (sign, sign_ink) = inks, _FATES[fate]
    is_wide = width >= 90
    stance = voice.stance or ""
    notes = min(36 if is_wide else 10, width // 3)
    canvas.write(x, y, sign, sign_ink, URGENT | BOLD)
    name = shorten(voice.extension.upper(), widest)
    canvas.write(x + 2, y, name, hue, URGENT | BOLD | (REVERSE if is_chosen else 0))
    words = shorten_between_words(f"“{voice.text}”", max(width - widest - notes - 5, 0))
    canvas.write(x + widest + 4, y, words, LABEL if fate == "overruled" else hue)
    if opponent:
        stance = f"{stance} ≠ {opponent}" if is_wide else f"≠ {stance}"
    stance = shorten(stance, notes - (10 if is_wide else 0))
    canvas.write(line.right - notes, y, stance, red if opponent else LABEL)
    if is_wide and fate:
        canvas.write(line.right - len(fate), y, fate, sign_ink)


def _draw_ruling(canvas: Canvas, scene: Scene, area: Rect, thought: Thought) -> None:
    ruling = thought.ruling
    y = area.y + (area.height > 1)
    heading = "DELIBERATION" + (" (verdict derived)" if ruling and ruling.derived else "")
    x = canvas.write(area.x + 2, y, f"{heading}: ", scene.tones.text, URGENT | BOLD, area.width - 2)
    found = (
        one.cue for one in reversed(scene.entries) if ruling and one.cue.entry <= ruling.position
    )
    cue = next(found, None)
    room = area.right - x
    if ruling and isinstance(cue, Decision) and cue.entry == ruling.position:
        lines = fitted(cue.text, room, area.bottom - y)
        share = spoken_share(scene, cue.entry)
        draw_lines(canvas, x, y, lines * (room > 1), scene.tones.speech, URGENT | BOLD, share)
    else:
        canvas.write(x, y, "see the log" if ruling else "undecided", LABEL, limit=max(room, 0))


def _choices(scene: Scene) -> list[Choice]:
    voices = thought.voices if (thought := scene.panel(Thought)) else []
    return [Choice(one.extension, Explain(f"parliament/{one.extension}")) for one in voices]


MECHANISM = Mechanism(
    "parliament",
    "Parliament: the extensions' debate",
    Rank.AMBIENT,
    "view",
    ("mind",),
    draw_parliament,
    needs=(Thought,),
    choices=_choices,
    intercept=explaining("parliament"),
    hints=(Row("↑↓", "voice", Scroll(1)),),
)
