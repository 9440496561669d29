"""The Extension Parliament: who said what, who quarrelled, and whom the decision followed."""

from collections import Counter

from bardo_proto.atlas.thought import Thought, Voice, fate_of
from bardo_proto.cues import Decision
from bardo_viewer.body.palette import LABEL, SUCCESS
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted, spoken_share
from bardo_viewer.mechanisms.chamber import RED, Speaker, draw_chamber
from bardo_viewer.mechanisms.faculties import above_verdicts, hue_of
from bardo_viewer.mechanisms.filigree import age_of, caption, in_turn, living
from bardo_viewer.mechanisms.mechanism import Choice, Mechanism, Rank, draw_waiting, explaining
from bardo_viewer.paint.canvas import BOLD, REVERSE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, width_of
from bardo_viewer.view import Row

NO_VOICES = "No debate yet. The extensions speak through extension.voice events."
_TURN_S, _ALL_HEARD_S = 0.16, 1.6
_FATES = {"followed": ("✓", SUCCESS), "overruled": ("✗", LABEL), None: (" ", LABEL)}
_WIDEST_RECORD, _SMALLEST_CHAMBER = 132, (30, 4)


def _opponents(voices: list[Voice]) -> list[int | None]:
    """Each dissenter contradicts the surest voice of the largest camp, and that one the surest."""
    stances = Counter(voice.stance for voice in voices if voice.stance)
    if len(stances) < 2:
        return [None] * len(voices)
    [(largest, _)] = stances.most_common(1)
    surest = sorted(range(len(voices)), key=lambda index: -(voices[index].confidence or 0))
    champion = next(index for index in surest if voices[index].stance == largest)
    dissenters = [index for index in surest if voices[index].stance not in (None, largest)]
    pairs = dict.fromkeys(dissenters, champion) | {champion: dissenters[0]}
    return [pairs.get(index) for index in range(len(voices))]


def _speakers(scene: Scene, thought: Thought) -> tuple[list[Speaker], float | None]:
    """Those whose turn has come, and the seconds since their fate was told."""
    gap_s = _TURN_S if len(thought.voices) <= 10 else _ALL_HEARD_S / len(thought.voices)
    turns = in_turn([voice.time for voice in thought.voices], gap_s)
    ages = [age for turn in turns if (age := age_of(scene, turn)) >= 0]
    ruled_s = age_of(scene, max(thought.ruling.time, turns[-1] + gap_s)) if thought.ruling else -1
    ruling, heard = thought.ruling if ruled_s >= 0 else None, thought.voices[: len(ages)]
    speakers = [
        Speaker(voice, age, fate_of(voice, ruling), opposes)
        for voice, age, opposes in zip(heard, ages, _opponents(heard), strict=True)
    ]
    return speakers, ruled_s if ruling else None


def draw_parliament(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, thought = above_verdicts(canvas, scene, scene.zones.content, 36), scene.panel(Thought)
    if thought is None or not thought.voices:
        draw_waiting(canvas, scene, area, NO_VOICES if thought else "")
        return
    speakers, ruled_s = _speakers(scene, thought)
    width = min(area.width, _WIDEST_RECORD)
    foot = 1 if area.height < 18 else 2 if area.height < 36 else 3
    # Room for seven from the start, or the chamber would shrink with each new voice.
    wanted = max(len(thought.voices), 7)
    rows = min(wanted, max(area.height * 9 // 20, min(area.height - foot, 8)))
    record = Rect(area.x + (area.width - width) // 2, area.bottom - foot - rows, width, rows)
    hall = area._replace(height=record.y - area.y - (foot > 1))
    if hall.width >= _SMALLEST_CHAMBER[0] and hall.height >= _SMALLEST_CHAMBER[1]:
        draw_chamber(canvas, scene, hall, speakers, ruled_s)
    _draw_record(canvas, scene, record, speakers)
    _draw_ruling(canvas, scene, record._replace(y=record.bottom, height=foot), thought)


def _draw_record(canvas: Canvas, scene: Scene, area: Rect, speakers: list[Speaker]) -> None:
    names, pick = [one.voice.extension for one in speakers], scene.view.pick
    room = area.height - (len(speakers) > area.height > 1)
    last = names.index(pick) + room // 2 + 1 if pick in names else len(names)
    first = max(min(last, len(names)) - room, 0)
    widest = min(max(map(width_of, names), default=0), 14, area.width // 5)
    widest = max(widest, min(9, area.width // 5))
    is_wide = area.width >= 90
    notes = min(36 if is_wide else 10, area.width // 3)
    for y, one in enumerate(speakers[first : first + room], area.y):
        name, (sign, sign_ink) = one.voice.extension, _FATES[one.fate]
        hue, line = living(scene, hue_of(name)), Rect(area.x, y, area.width, 1)
        if one.opposes is not None:
            canvas.paper[line.cells] = mix(scene.tones.void, living(scene, RED), 0.12)
        canvas.write(area.x, y, sign, sign_ink, URGENT | BOLD)
        style = URGENT | BOLD | REVERSE * (name == pick)
        canvas.write(area.x + 2, y, shorten(name.upper(), widest), hue, style)
        words = shorten(f"“{one.voice.text}”", max(area.width - widest - notes - 5, 0))
        canvas.write(area.x + widest + 4, y, words, LABEL if one.fate == "overruled" else hue)
        x, stance = area.right - notes, one.voice.stance or ""
        if one.opposes is not None:
            stance = f"{stance} ≠ {names[one.opposes]}" if is_wide else f"≠ {stance}"
        ink = LABEL if one.opposes is None else living(scene, RED)
        canvas.write(x, y, shorten(stance, notes - 10 * is_wide), ink)
        if is_wide and one.fate:
            canvas.write(area.right - len(one.fate), y, one.fate, sign_ink)
        canvas.hotspots.append((line, f"pick {name}"))
    if room < area.height:
        more = f"{first} above, {max(len(names) - first - room, 0)} below · ↑↓"
        caption(canvas, area, area.right, area.bottom - 1, more, LABEL)


def _draw_ruling(canvas: Canvas, scene: Scene, area: Rect, thought: Thought) -> None:
    ruling, y = thought.ruling, area.y + (area.height > 1)
    heading = "DELIBERATION" + " (verdict derived)" * bool(ruling and ruling.derived)
    x = canvas.write(area.x + 2, y, f"{heading}: ", scene.tones.text, URGENT | BOLD, area.width - 2)
    found = (
        one.cue for one in reversed(scene.entries) if ruling and one.cue.entry <= ruling.position
    )
    cue, room = next(found, None), area.right - x
    if ruling and isinstance(cue, Decision) and cue.entry == ruling.position:
        lines, share = fitted(cue.text, room, area.bottom - y), spoken_share(scene, cue.entry)
        draw_lines(canvas, x, y, lines * (room > 1), scene.tones.speech, URGENT | BOLD, share)
    else:
        canvas.write(x, y, "see the log" if ruling else "undecided", LABEL, limit=max(room, 0))


def _choices(scene: Scene) -> list[Choice]:
    voices = thought.voices if (thought := scene.panel(Thought)) else []
    return [Choice(one.extension, f"explain parliament/{one.extension}") for one in voices]


MECHANISM = Mechanism(
    "parliament",
    "Parliament: the extensions' debate",
    Rank.AMBIENT,
    "view",
    ("mind",),
    draw_parliament,
    needs=(Thought,),
    choices=_choices,
    command=explaining("parliament"),
    hints=(Row("↑↓", "voice", "older"),),
)
