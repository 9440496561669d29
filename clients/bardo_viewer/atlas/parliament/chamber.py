"""The parliament's chamber: a half circle of seats, each speaker a flame, around the floor."""

import math

import numpy as np

from bardo_proto.model.atlas.thought import SEATS, Thought
from bardo_viewer.atlas.mind.colours_and_verdicts import hue_of
from bardo_viewer.atlas.parliament.debate import Debate, Speaker, debate_at
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import LONG_AGO_S, MotionInputs, motion_inputs
from bardo_viewer.draw.captions import Lettering, lettering_of
from bardo_viewer.draw.geometry import evenly_spaced
from bardo_viewer.draw.light import hue_unless_stale
from bardo_viewer.draw.uncoloured_dots import DotCanvas, DotLayer, Lamp, draw_layers, lamp
from bardo_viewer.model.commands import Pick
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, layer, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, REVERSE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import ramp
from bardo_viewer.paint.easing import smooth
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
# The later speaker of each, and the earlier.
_Quarrels = tuple[tuple[int, int], ...]


@cached(8)
def _seating(width: int, height: int) -> tuple[Floats, Floats, float]:
    """Give, in dots, the benches' points, the seats in their order of use, and a flame's height."""
    flame = min(max(height * 1.05, 6), 24)
    across = min(width - 9, height * 7)
    up = height * 4 - flame - 6
    floor = height * 4 - 3
    rails = list[list[Floats]]()
    seats = list[list[Floats]]()
    for reach, count in _BENCHES:
        for places, angle, far in (
            (seats, (evenly_spaced(count) + 0.5 / count) * math.pi, reach),
            (rails, evenly_spaced(int(across * reach * 2.2)) * math.pi, reach - 0.02),
        ):
            places.append([width - across * far * np.cos(angle), floor - up * far * np.sin(angle)])
    return np.concatenate(rails, axis=1), np.concatenate(seats, axis=1)[:, _SEATING], flame


@cached(32)
def _benches(area: Rect, width: int, taken: int) -> Marks:
    rails, seats, _ = _seating(area.width, area.height)
    chairs = (seats[:, taken:, None] + _CHAIR[:, None]).reshape(2, -1)
    x, y = np.concatenate([rails, chairs], axis=1)
    light = np.repeat([0.4, 0.65], [rails.shape[1], chairs.shape[1]])
    glyphs, lit = braille.scatter(x, y, light, area.width, area.height)
    return marks_of(area, width, glyphs, lit, _BENCH_SHADES)


def draw_chamber(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    thought: ByIdentity[Thought],
    debate: ByIdentity[Debate],
) -> None:
    speakers = debate.value.speakers
    benches = ramp([scene.tones.void, hue_unless_stale(scene, DREAM_LIT)], _BENCH_SHADES)
    _benches(area, canvas.width, len(speakers)).draw(canvas, benches)
    hues = RED, BONE, *(hue_of(voice.extension) for voice in thought.value.voices)
    resting = motion_inputs(scene, Turn.BODY)
    moving = motion_inputs(scene, Turn.AIR)
    vigour, lamps = _flame_sizes(area, debate_at(thought, resting.time), resting.time)
    arcs = _arcs(area, debate_at(thought, moving.time), moving)
    draw_layers(canvas, scene, area, hues, _flames(area, vigour, resting.clock), arcs, lamps=lamps)
    _name_seats(canvas, area, debate, lettering_of(scene))


def _ruling_share(debate: Debate, time: float | None) -> float:
    """Say how far the ruling has taken hold."""
    if debate.ruled_at is None:
        return 0.0
    return 1.0 if time is None else smooth(time - debate.ruled_at, 0, 0.6)


@cached(4)
def _places(area: Rect) -> list[tuple[int, int]]:
    seats = _seating(area.width, area.height)[1]
    return [(area.x + int(x / 2), area.y + int(y / 4)) for x, y in seats.T.tolist()]


@cached(2)
def _flame_sizes(
    area: Rect, debate: ByIdentity[Debate], time: float | None
) -> tuple[tuple[float, ...], tuple[Lamp, ...]]:
    """Give each flame's size, and the lamps."""
    speakers = debate.value.speakers
    ruled = _ruling_share(debate.value, time)
    ages = (LONG_AGO_S if time is None else time - one.rose_at for one in speakers)
    vigour = tuple(
        smooth(age_s, -0.05, 0.3)
        * (0.7 + 0.3 * (one.voice.confidence or 0) + 0.5 * (1 - smooth(age_s, 0.2, 1.2)))
        * (1 - 0.4 * ruled * (one.fate == "overruled"))
        for one, age_s in zip(speakers, ages, strict=True)
    )
    floor, *pools = _pools(area)
    lit = enumerate(zip(pools, vigour, strict=False), _FIRST_VOICE)
    lamps = [lamp(at, hue, min(level, 1) * 0.75) for hue, (at, level) in lit]
    return vigour, (*lamps, lamp(floor, _FLOOR, 0.3 + 0.55 * ruled))


@cached(2)
def _pools(area: Rect) -> list[Rect]:
    """Give the floor's pool of light, and then each seat's."""
    flame = _seating(area.width, area.height)[2]
    across, down = int(flame * 0.5) + 1, int(flame * 0.2) + 1
    floor = Rect(area.x + area.width // 2, area.bottom - 1, across * 3, area.height // 3)
    return [floor, *(Rect(x, y - down // 2, across, down) for x, y in _places(area))]


@cached(2)
def _flames(area: Rect, vigour: tuple[float, ...], clock: float) -> DotLayer:
    dots, (_, seats, flame) = DotCanvas(area), _seating(area.width, area.height)
    if vigour:
        rise, pace, side = _sparks(int(flame * flame * 0.5 * min(1, 14 / len(vigour))) + 8)
        flames = [
            (flame * size, min(size + 0.1, 1), order * 1.7, order + _FIRST_VOICE)
            for order, size in enumerate(vigour)
        ]
        height, blaze, lag, hue = np.array(flames, np.float32).T[:, :, None]
        up = rise + clock * pace
        up -= np.floor(up)
        girth = side * np.sqrt(up + 0.03) * (1 - up)
        sway = np.sin(up * 4 - clock * 2.5 + lag) * (up * 0.12)
        x, y = seats[:, : len(vigour), None]
        light = (1.05 - 0.55 * up - 0.8 * np.abs(girth)) * blaze
        dots.add(x + (girth + sway) * height, y - up * height, light, hue)
    return dots.layer()


@cached(2)
def _sparks(count: int) -> tuple[Floats, Floats, Floats]:
    """Give how high each begins, how fast it rises, and how far aside."""
    rise, side, pace, *_ = random_table("flame", count)
    return rise, 0.4 + 0.5 * pace, (side * 2 - 1) * 0.8


@cached(2)
def _arcs(area: Rect, debate: ByIdentity[Debate], moment: MotionInputs) -> DotLayer:
    dots = DotCanvas(area)
    speakers = debate.value.speakers
    ruled = _ruling_share(debate.value, moment.time)
    pairs = {
        (max(index, one.opposes), min(index, one.opposes))
        for index, one in enumerate(speakers)
        if one.opposes is not None
    }
    if quarrels := tuple(sorted(pairs)[:10]):
        grown = [smooth(moment.age_of(speakers[later].rose_at), 0, 0.35) for later, _ in quarrels]
        _add_quarrels(dots, moment.clock, quarrels, grown, ruled)
    _add_floor(dots, moment.clock, speakers, ruled)
    return dots.layer()


@cached(2)
def _spans(width: int, height: int, quarrels: _Quarrels) -> tuple[Floats, ...]:
    """Give the way along each, its place, the phase of its teeth, and how far it may sag."""
    (_, seats, flame), (later, earlier) = _seating(width, height), np.array(quarrels).T
    start = seats[:, later, None]
    way = seats[:, earlier, None] - start
    along = evenly_spaced(int(np.abs(way).max() * 1.1) + 2)
    x, y = start + way * along
    teeth = along * 11 + (later[:, None] * 0.37).astype(np.float32)
    return along, x, y - 2, teeth, np.sin(along * math.pi) * flame


def _add_quarrels(
    dots: DotCanvas, clock: float, quarrels: _Quarrels, grown: list[float], ruled: float
) -> None:
    """A red arc crackles between those who contradict each other, and cools once it is settled."""
    along, x, y, teeth, sag = _spans(dots.area.width, dots.area.height, quarrels)
    teeth = teeth + clock * 0.7
    jag = np.abs(teeth - np.floor(teeth) - 0.5) - 0.25
    jag = (jag * (np.sin(along * 23 - clock * 4) * 0.4) + 0.25) * sag
    light = 0.66 - 0.24 * ruled + 0.12 * np.sin(along * 9 - clock * 5)
    if min(grown) < 1:
        light = light * (along < np.array(grown, np.float32)[:, None])
    dots.add(x, y + jag, light, _QUARREL)


def _add_floor(dots: DotCanvas, clock: float, speakers: tuple[Speaker, ...], ruled: float) -> None:
    """Draw the decision stands on the floor, fed by a stream from each voice that it followed."""
    _, _, width, height = dots.area
    dots.add(*_dais(width, height, 3 if ruled else 1), 0.4 + 0.45 * ruled, _FLOOR)
    if followed := [index for index, one in enumerate(speakers) if one.fate == "followed"][:14]:
        along, x, y, hue = _streams(width, height, *followed)
        dots.add(x, y, (0.6 + 0.25 * np.sin(along * 18 - clock * 5)) * (along < ruled), hue)


@cached(2)
def _dais(width: int, height: int, rings: int) -> tuple[Floats, Floats]:
    radius = min(height * 0.7, 11)
    angle = evenly_spaced(int(radius * 6)) * math.pi
    reach = np.array([[1], [0.66], [0.33]], np.float32)[:rings] * radius
    return width + 1.5 * reach * np.cos(angle), height * 4 - 2 - reach * np.sin(angle)


@cached(2)
def _streams(width: int, height: int, *followed: int) -> tuple[Floats, ...]:
    """Give the way along each, its place and its hue."""
    along = evenly_spaced(int(min(width, height * 8) * 0.8))
    x, y = _seating(width, height)[1][:, followed, None]
    bent = along * (2 - along) * 0.7 + 0.3 * along
    hue = np.array(followed, np.float32)[:, None] + _FIRST_VOICE
    return along, x + (width - x) * bent, y + (height * 4 - 2 - y) * along, hue


@layer
def _name_seats(
    canvas: Canvas, area: Rect, debate: ByIdentity[Debate], lettering: Lettering
) -> None:
    """Name as many seats as do not run into each other. The one selected comes first."""
    taken: list[tuple[int, int, int]] = []
    speakers = debate.value.speakers
    seated = zip(speakers, _places(area), strict=False)
    for one, (x, y) in sorted(seated, key=lambda seat: seat[0].voice.extension != lettering.pick):
        name = one.voice.extension
        label = shorten(name.upper(), 12)
        y = min(y + 1, area.bottom - 1)
        width = width_of(label)
        left = min(max(x - width // 2, area.x), area.right - width)
        canvas.hotspots.append((Rect(x - 2, y - 2, 5, 3), Pick(name)))
        is_wanted = area.height >= max(_NAMED_FROM, len(speakers) * 0.6) or name == lettering.pick
        if is_wanted and all(
            y != row or left > end or left + width < start for row, start, end in taken
        ):
            taken.append((y, left, left + width))
            ink = LABEL if one.fate == "overruled" else hue_unless_stale(lettering, hue_of(name))
            canvas.write(left, y, label, ink, URGENT | BOLD | REVERSE * (lettering.pick == name))
