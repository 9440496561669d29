"""The parliament's chamber: a half circle of seats, each speaker a flame, around the floor."""

import math
from functools import lru_cache

import numpy as np

from bardo_proto.atlas.thought import SEATS, Thought
from bardo_viewer.body.keeping import Same, Turn
from bardo_viewer.body.noise import Floats, lots
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.mechanisms.debate import Debate, Speaker, debate_at
from bardo_viewer.mechanisms.etching import Etching, Plate, imprint, living
from bardo_viewer.mechanisms.faculties import hue_of
from bardo_viewer.mechanisms.filigree import Lettering, Moment, lettering_of, moment_of, spread
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import BOLD, REVERSE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import ramp
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.layers import Marks, layer, marks_of
from bardo_viewer.paint.typeset import shorten, width_of

RED = 0xF05868
_QUARREL, _FLOOR, _FIRST_VOICE = range(3)
_BENCH_SHADES = 8
# Each bench: its reach, and its seats.
_BENCHES = ((0.97, 17), (0.62, 11))
# In the order of speaking, far apart, so that a small debate fills the hall.
_FIRST_SEATS = (4, 12, 22, 1, 15, 8, 19, 25, 6, 10, 2, 14, 17, 27)
_SEATING = [*_FIRST_SEATS, *(seat for seat in range(SEATS) if seat not in _FIRST_SEATS)]
# In a lower or more crowded chamber the names would cover the flames.
_NAMED_FROM = 8
_CHAIR = np.array([[-1, 0, 1, -1, 1], [-3, -3, -3, -2, -2]], np.float32)


@lru_cache(maxsize=8)
def _hall(width: int, height: int) -> tuple[Floats, Floats, float]:
    """In dots: the benches' points, the seats in their order of use, and a flame's height."""
    flame = min(max(height * 1.05, 6), 24)
    across, up, floor = min(width - 9, height * 7), height * 4 - flame - 6, height * 4 - 3
    rails, seats = list[list[Floats]](), list[list[Floats]]()
    for reach, count in _BENCHES:
        for places, angle, far in (
            (seats, (spread(count) + 0.5 / count) * math.pi, reach),
            (rails, spread(int(across * reach * 2.2)) * math.pi, reach - 0.02),
        ):
            places.append([width - across * far * np.cos(angle), floor - up * far * np.sin(angle)])
    return np.concatenate(rails, axis=1), np.concatenate(seats, axis=1)[:, _SEATING], flame


@lru_cache(maxsize=32)
def _benches(area: Rect, width: int, taken: int) -> Marks:
    rails, seats, _ = _hall(area.width, area.height)
    chairs = (seats[:, taken:, None] + _CHAIR[:, None]).reshape(2, -1)
    x, y = np.concatenate([rails, chairs], axis=1)
    light = np.repeat([0.4, 0.65], [rails.shape[1], chairs.shape[1]])
    glyphs, lit = braille.scatter(x, y, light, area.width, area.height)
    return marks_of(area, width, glyphs, lit, _BENCH_SHADES)


def draw_chamber(
    canvas: Canvas, scene: Scene, area: Rect, thought: Same[Thought], debate: Same[Debate]
) -> None:
    speakers = debate.value.speakers
    benches = ramp([scene.tones.void, living(scene, DREAM_LIT)], _BENCH_SHADES)
    _benches(area, canvas.width, len(speakers)).draw(canvas, benches)
    hues = RED, BONE, *(hue_of(voice.extension) for voice in thought.value.voices)
    flames = _flames(area, thought, moment_of(scene, Turn.BODY))
    imprint(canvas, scene, area, hues, flames, _arcs(area, thought, moment_of(scene, Turn.AIR)))
    _name_seats(canvas, area, debate, lettering_of(scene))


def _heard(thought: Same[Thought], moment: Moment) -> tuple[tuple[Speaker, ...], float]:
    """And how far the ruling has taken hold."""
    speakers, ruled_at = debate_at(thought, moment.time).value
    return speakers, 0.0 if ruled_at is None else smooth(moment.age_of(ruled_at), 0, 0.6)


@lru_cache(maxsize=4)
def _places(area: Rect) -> list[tuple[int, int]]:
    seats = _hall(area.width, area.height)[1]
    return [(area.x + int(x / 2), area.y + int(y / 4)) for x, y in seats.T.tolist()]


@lru_cache(maxsize=2)
def _flames(area: Rect, thought: Same[Thought], moment: Moment) -> Etching:
    dots, (speakers, ruled) = Plate(area), _heard(thought, moment)
    _, seats, flame = _hall(area.width, area.height)
    ages = (moment.age_of(one.rose_at) for one in speakers)
    vigour = [
        smooth(age_s, -0.05, 0.3)
        * (0.7 + 0.3 * (one.voice.confidence or 0) + 0.5 * (1 - smooth(age_s, 0.2, 1.2)))
        * (1 - 0.4 * ruled * (one.fate == "overruled"))
        for one, age_s in zip(speakers, ages, strict=True)
    ]
    if speakers:
        _add_flames(dots, moment.clock, seats[:, : len(speakers)], flame, vigour)
    pool = int(flame * 0.5) + 1, int(flame * 0.2) + 1
    for hue, ((x, y), level) in enumerate(zip(_places(area), vigour, strict=False), _FIRST_VOICE):
        dots.shine(Rect(x, y - pool[1] // 2, *pool), hue, min(level, 1) * 0.75)
    floor = Rect(area.x + area.width // 2, area.bottom - 1, pool[0] * 3, area.height // 3)
    dots.shine(floor, _FLOOR, 0.3 + 0.55 * ruled)
    return dots.etched()


@lru_cache(maxsize=2)
def _arcs(area: Rect, thought: Same[Thought], moment: Moment) -> Etching:
    dots, (speakers, ruled) = Plate(area), _heard(thought, moment)
    _, seats, flame = _hall(area.width, area.height)
    _add_quarrels(dots, moment, seats, flame, speakers, ruled)
    _add_floor(dots, moment.clock, seats, speakers, ruled)
    return dots.etched()


def _add_flames(
    dots: Plate, clock: float, seats: Floats, flame: float, vigour: list[float]
) -> None:
    count = int(flame * flame * 0.5 * min(1, 14 / len(vigour))) + 8
    rise, side, pace, *_ = lots("flame", count)
    size = np.array(vigour, np.float32)[:, None]
    order = np.arange(len(vigour), dtype=np.float32)[:, None]
    up = rise + clock * (0.4 + 0.5 * pace)
    up -= np.floor(up)
    girth = (side * 2 - 1) * np.sqrt(up + 0.03) * (1 - up) * 0.8
    sway = np.sin(up * 4 - clock * 2.5 + order * 1.7) * up * 0.12
    x, y = seats[0, :, None] + (girth + sway) * flame * size, seats[1, :, None] - up * flame * size
    light = (1.05 - 0.55 * up - 0.8 * np.abs(girth)) * np.minimum(size + 0.1, 1)
    dots.add(x, y, light, order + _FIRST_VOICE)


def _add_quarrels(
    dots: Plate,
    moment: Moment,
    seats: Floats,
    flame: float,
    speakers: tuple[Speaker, ...],
    ruled: float,
) -> None:
    """A red arc crackles between those who contradict each other, and cools once it is settled."""
    pairs = {
        (max(index, one.opposes), min(index, one.opposes))
        for index, one in enumerate(speakers)
        if one.opposes is not None
    }
    if not pairs:
        return
    later, earlier = np.array(sorted(pairs)[:10]).T
    ages = (moment.age_of(speakers[index].rose_at) for index in later)
    grown = np.array([[smooth(age_s, 0, 0.35)] for age_s in ages], np.float32)
    start, way = seats[:, later, None], seats[:, earlier, None] - seats[:, later, None]
    along, clock = spread(int(np.abs(way).max() * 1.1) + 2), moment.clock
    swell = np.sin(along * math.pi)
    jag = (
        np.abs((along * 11 + clock * 0.7 + (later[:, None] * 0.37).astype(np.float32)) % 1 - 0.5)
        - 0.25
    )
    jag = (jag * np.sin(along * 23 - clock * 4) * 0.4 + 0.25) * swell * flame
    light = (0.66 - 0.24 * ruled + 0.12 * np.sin(along * 9 - clock * 5)) * (along < grown)
    dots.add(start[0] + way[0] * along, start[1] + way[1] * along - 2 + jag, light, _QUARREL)


def _add_floor(
    dots: Plate, clock: float, seats: Floats, speakers: tuple[Speaker, ...], ruled: float
) -> None:
    """The decision stands on the floor, fed by a stream from each voice that it followed."""
    area = dots.area
    x, y, radius = area.width, area.height * 4 - 2, min(area.height * 0.7, 11)
    angle = spread(int(radius * 6)) * math.pi
    rings = np.array([[1], [0.66], [0.33]], np.float32)[: 3 if ruled else 1] * radius
    dots.add(x + 1.5 * rings * np.cos(angle), y - rings * np.sin(angle), 0.4 + 0.45 * ruled, _FLOOR)
    followed = [index for index, one in enumerate(speakers) if one.fate == "followed"][:14]
    if followed:
        along = spread(int(min(area.width, area.height * 8) * 0.8))
        start_x, start_y = seats[:, followed, None]
        light = (0.6 + 0.25 * np.sin(along * 18 - clock * 5)) * (along < ruled)
        hue = np.array(followed, np.float32)[:, None] + _FIRST_VOICE
        bent = along * (2 - along) * 0.7 + 0.3 * along
        dots.add(start_x + (x - start_x) * bent, start_y + (y - start_y) * along, light, hue)


@layer
def _name_seats(canvas: Canvas, area: Rect, debate: Same[Debate], lettering: Lettering) -> None:
    """As many as do not run into each other. The one selected comes first."""
    taken: list[tuple[int, int, int]] = []
    speakers = debate.value.speakers
    seated = zip(speakers, _places(area), strict=False)
    for one, (x, y) in sorted(seated, key=lambda seat: seat[0].voice.extension != lettering.pick):
        name = one.voice.extension
        label, y = shorten(name.upper(), 12), min(y + 1, area.bottom - 1)
        width = width_of(label)
        left = min(max(x - width // 2, area.x), area.right - width)
        canvas.hotspots.append((Rect(x - 2, y - 2, 5, 3), f"pick {name}"))
        is_wanted = area.height >= max(_NAMED_FROM, len(speakers) * 0.6) or name == lettering.pick
        if is_wanted and all(
            y != row or left > end or left + width < start for row, start, end in taken
        ):
            taken.append((y, left, left + width))
            ink = LABEL if one.fate == "overruled" else living(lettering, hue_of(name))
            canvas.write(left, y, label, ink, URGENT | BOLD | REVERSE * (lettering.pick == name))
