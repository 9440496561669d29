"""The Global Workspace: seven specialists around the context, which only some outputs enter."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.thought import SPECIALISTS, Percept, Thought
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, draw_waiting, explaining
from bardo_viewer.atlas.mind.colours_and_verdicts import hue_of
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import fitted
from bardo_viewer.draw.animation_clocks import (
    LONG_AGO_S,
    MotionInputs,
    motion_inputs,
    staggered,
    time_of,
)
from bardo_viewer.draw.array_types import Indices, Mask
from bardo_viewer.draw.captions import Lettering, caption, lettering_of
from bardo_viewer.draw.geometry import circle, evenly_spaced, globe
from bardo_viewer.draw.light import hue_unless_stale
from bardo_viewer.draw.panel_cache_keys import part_of
from bardo_viewer.draw.uncoloured_dots import DotCanvas, DotLayer, Lamp, draw_layers, lamp
from bardo_viewer.model.commands import Explain, Pick, Scroll
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, REVERSE, URGENT, Canvas, Rect
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.typeset import shorten, width_of, wrap

NO_PERCEPTS = "Nothing has been perceived yet. This agent has not said what it notices."
_GAP_S = 0.04
_FLIGHT_S = 0.25
_BROADCAST_S = 0.55
_STRAYS_S = 0.9
_HUES = tuple(hue_of(name) for name in SPECIALISTS)
_INDEX = {name: index for index, name in enumerate(SPECIALISTS)}
_BODY = len(_HUES)
# Clockwise from the top, in the orbit's half-axes. The gap at the foot is the tally's.
_PLACES = ((0, -1), (0.86, -0.66), (1, 0.04), (0.8, 0.8), (-0.8, 0.8), (-1, 0.04), (-0.86, -0.66))
# For those that have one: the next down the same side.
_BELOW = {1: 2, 2: 3, 5: 4, 6: 5}
_SMALLEST = 40, 7
_DRAWN = "began", "percepts", "context", "missed"
# For each flight: its specialist, and whether it was promoted.
_Fates = tuple[tuple[int, bool], ...]


class _Orbit(NamedTuple):
    """In dots: the centre, the workspace's half-axes, and each specialist's globe."""

    x: float
    y: float
    across: float
    down: float
    radius: float
    nodes: Floats


@cached(8)
def _orbit(width: int, height: int) -> _Orbit:
    radius = min(max(height * 0.27, 2), 9, width * 0.06)
    x, y = width, height * 2 + radius * 0.3
    far = min(width * 0.6, height * 6.5), height * 2 - radius * 1.1
    nodes = np.array(_PLACES, np.float32) * far + (x, y)
    return _Orbit(x, y, far[0] * 0.6, far[1] * 0.62, radius, nodes.astype(np.float32))


def is_on_the_mind(scene: Scene) -> bool:
    """The MAGI's own words come before a workspace that is only derived."""
    thought = scene.panel(Thought)
    percepts = [*thought.context[-1:], *thought.missed[-1:]] if thought else []
    return any(not (one.derived and scene.council) for one in percepts)


def choices(scene: Scene) -> list[Choice]:
    return [Choice(name, Explain(f"workspace/{name}")) for name in SPECIALISTS]


def draw_workspace(canvas: Canvas, scene: Scene, area: Rect) -> None:
    thought = scene.panel(Thought)
    if thought is None or not (thought.context or thought.missed):
        draw_waiting(canvas, scene, area, NO_PERCEPTS)
        return
    panel = part_of(thought, *_DRAWN)
    lettering = lettering_of(scene)
    if scene.view.pick in _INDEX:
        rows = min(max(area.height // 4, 2), 7, area.height)
        area = area._replace(height=area.height - rows)
        _draw_outputs(canvas, Rect(area.x, area.bottom, area.width, rows), panel, lettering)
    turns = _turns(panel)
    now = time_of(scene)
    flown = _flown(turns, now)
    landed = _flown(turns, now, _FLIGHT_S)
    if area.width < _SMALLEST[0] or area.height < _SMALLEST[1]:
        _draw_context(canvas, area, panel, landed, lettering)
        return
    moving = motion_inputs(scene, Turn.AIR, turns[-1] + _FLIGHT_S if turns else 0)
    resting = motion_inputs(scene, Turn.BODY)
    levels, lamps = _lighting(area, panel, resting.time)
    layers = _bodies(area, levels, resting.clock), _beams(area, panel, moving)
    draw_layers(canvas, scene, area, (*_HUES, scene.tones.accent), *layers, lamps=lamps)
    _name_specialists(canvas, area, panel, lettering)
    _draw_context(canvas, _middle(area), panel, landed, lettering)
    tally = _tally(panel, flown, is_wide=area.width >= 90)
    caption(canvas, area, area.x + area.width // 2, area.bottom - 1, tally, LABEL)


@cached(2)
def _middle(area: Rect) -> Rect:
    orbit = _orbit(area.width, area.height)
    width, height = int(orbit.across * 0.9), max(int(orbit.down * 0.34), 3)
    corner = area.x + int(orbit.x / 2 - width / 2), area.y + round(orbit.y / 4 - height / 2)
    return Rect(*corner, width, height)


@cached(2)
def _tally(panel: ByIdentity[Thought], flown: int, is_wide: bool) -> str:
    thought = panel.value
    fate = "reached the workspace" if is_wide else "broadcast"
    flights = thought.percepts[:flown]
    tally = f"{sum(one.promoted for one in flights)} of {len(flights)} {fate}"
    tally = tally if flights else "from earlier rounds"
    return tally + (
        " · derived" if any(one.derived for one in thought.percepts or thought.context[-1:]) else ""
    )


def _flown(turns: list[float], now: float | None, for_s: float = 0.0) -> int:
    return len(turns) if now is None else bisect_right(turns, -for_s, key=lambda turn: turn - now)


@cached(2)
def _turns(thought: ByIdentity[Thought]) -> list[float]:
    return staggered([one.time for one in thought.value.percepts], _GAP_S)


def _flights(thought: ByIdentity[Thought], time: float | None) -> list[tuple[Percept, float]]:
    pairs = zip(thought.value.percepts, _turns(thought), strict=True)
    if time is None:
        return [(one, LONG_AGO_S) for one, _ in pairs]
    return [(one, time - turn) for one, turn in pairs if turn <= time]


def _arrivals(flights: list[tuple[Percept, float]]) -> list[tuple[Percept, float]]:
    return [(one, age - _FLIGHT_S) for one, age in flights if one.promoted and age >= _FLIGHT_S]


@cached(4)
def _rim_points(count: int) -> tuple[Floats, ...]:
    turn, out, pace, spark, _ = random_table("halo", count)
    out = out * out * out
    return (
        turn * math.tau,
        (np.floor(pace * 3) + 1) * 0.1,
        1 + 0.3 * out,
        spark * 3,
        0.72 - 0.55 * out,
    )


@cached(1)
def _halo(width: int, height: int, clock: float) -> tuple[Floats, Floats, Floats]:
    """Draw the workspace's rim: a wreath that streams around the words, thinning outward."""
    x, y, across, down, _, _ = _orbit(width, height)
    start, pace, reach, phase, light = _rim_points(min(int(across * down * 0.5), 1100))
    angle = start + clock * pace
    reach = reach + 0.025 * np.sin(5 * angle + clock + phase)
    light = light + 0.14 * np.sin(2 * angle - clock * 0.7)
    return x + across * reach * np.cos(angle), y + down * reach * np.sin(angle), light


@cached(2)
def _beams(area: Rect, thought: ByIdentity[Thought], moment: MotionInputs) -> DotLayer:
    """Draw the flights, and the wave in which what has entered is broadcast to all."""
    dots = DotCanvas(area)
    orbit = _orbit(area.width, area.height)
    if flights := _flights(thought, moment.time):
        _add_flights(dots, flights[-14:], moment.clock)
    for one, age in _arrivals(flights)[-2:]:
        if (share := age / _BROADCAST_S) < 1:
            (cosine, sine), reach = circle(int(orbit.across * 4)), 1 + 0.75 * share**0.7
            x, y = orbit.across * reach * cosine, orbit.down * reach * sine
            dots.add(orbit.x + x, orbit.y + y, 0.75 - 0.6 * share, _INDEX[one.specialist])
    return dots.layer()


class _Courses(NamedTuple):
    along: Floats
    # A row for each strand: its flight, its place, how it bows out, and its share of the light.
    flight: Indices
    x: Floats
    y: Floats
    right: Floats
    down: Floats
    share: Floats
    hue: Floats
    # A row for each flight.
    promoted: Mask


@cached(4)
def _flight_paths(width: int, height: int, fates: _Fates) -> _Courses:
    """A promoted output lights a line to the centre. Any other turns aside at the rim."""
    orbit, (hue, promoted) = _orbit(width, height), np.array(fates, np.float32).T[:, :, None]
    start = (orbit.nodes[hue[:, 0].astype(np.intp)] - (orbit.x, orbit.y)).astype(np.float32)
    across, down = start[:, :1] / orbit.across, start[:, 1:] / orbit.down
    far = np.hypot(across, down)
    bearing = np.arctan2(down, across)
    along = evenly_spaced(int(orbit.across * 0.8))
    lost = 1 - promoted
    order = evenly_spaced(len(fates))[:, None]
    ends_at = promoted * 0.9 + lost * (1.2 + 0.2 * order)
    reach = far + (ends_at - far) * (promoted * along + lost * np.minimum(along * 1.8, 1) ** 0.7)
    angle = bearing + lost * along * along * (0.5 + 0.4 * order)
    x, y = orbit.across * reach * np.cos(angle), orbit.down * reach * np.sin(angle)
    # A beam is a spindle of three strands, and a stray has only the first.
    beams = [index for index, (_, is_promoted) in enumerate(fates) if is_promoted]
    flight = np.array([*range(len(fates)), *beams, *beams])
    side = np.array([0] * len(fates) + [-1] * len(beams) + [1] * len(beams), np.float32)[:, None]
    girth = side * np.sin(along * math.pi) * (orbit.radius * 0.35)
    bearing = bearing[flight]
    return _Courses(
        along,
        flight,
        (orbit.x + x)[flight],
        (orbit.y + y)[flight],
        -girth * np.sin(bearing),
        girth * np.cos(bearing),
        1 - 0.2 * side * side,
        hue[flight],
        promoted > 0,
    )


@cached(2)
def _flight_points(
    width: int, height: int, fates: _Fates, clock: float
) -> tuple[Floats, Floats, Floats]:
    """Give each strand's place, and the beads of light on each flight."""
    way = _flight_paths(width, height, fates)
    beads = np.sin(way.along * 22 - clock * 6)
    twist = np.sin(way.along * 7 - clock * 3)
    light = np.where(way.promoted, 0.7 + 0.14 * beads, np.float32(0.36) * (beads > 0))
    return way.x + way.right * twist, way.y + way.down * twist, light


def _add_flights(dots: DotCanvas, flights: list[tuple[Percept, float]], clock: float) -> None:
    fates = tuple([(_INDEX[one.specialist], one.promoted) for one, _ in flights])
    way, (x, y, light) = (
        _flight_paths(*dots.area[2:], fates),
        _flight_points(*dots.area[2:], fates, clock),
    )
    gone = [min(age, 9) / (_FLIGHT_S if one.promoted else _STRAYS_S) for one, age in flights]
    behind = np.array(gone, np.float32)[:, None] - way.along
    light = (light + 0.5 / (1 + 9 * np.abs(behind))) * (behind >= 0)
    dots.add(x, y, light.take(way.flight, axis=0) * way.share, way.hue)


@cached(2)
def _lighting(
    area: Rect, thought: ByIdentity[Thought], time: float | None
) -> tuple[tuple[float, ...], tuple[Lamp, ...]]:
    """Say how lit each specialist is, and the lamps."""
    flights, levels, (*pools, centre) = _flights(thought, time), [0.0] * _BODY, _pools(area)
    for one, _ in flights:
        index = _INDEX[one.specialist]
        levels[index] = max(levels[index], 1.0 if one.promoted else 0.4)
    glow = 0.62 + 0.38 * max((1 - smooth(age, 0, 0.8) for _, age in _arrivals(flights)), default=0)
    lamps = [lamp(at, hue, 0.25 + 0.6 * levels[hue]) for hue, at in enumerate(pools)]
    return tuple(levels), (lamp(centre, _BODY, glow), *lamps)


@cached(2)
def _pools(area: Rect) -> list[Rect]:
    """Give each specialist's pool of light, and then the workspace's."""
    orbit = _orbit(area.width, area.height)
    size = int(orbit.radius * 1.1) + 1, int(orbit.radius * 0.5) + 1
    pools = [(x, y, *size) for x, y in orbit.nodes.tolist()]
    pools.append((orbit.x, orbit.y, int(orbit.across * 0.8), int(orbit.down * 0.4)))
    return [Rect(area.x + int(x / 2), area.y + int(y / 4), *size) for x, y, *size in pools]


@cached(2)
def _bodies(area: Rect, levels: tuple[float, ...], clock: float) -> DotLayer:
    """Draw the rim and the globes."""
    dots = DotCanvas(area)
    orbit = _orbit(area.width, area.height)
    dots.add(*_halo(area.width, area.height, clock), _BODY)
    across, up, front = globe(int(orbit.radius**2 * 2.6), clock)
    x, y, size, light, hue = _globes(area.width, area.height, levels)
    dots.add(x + size * across, y + size * up, light + 0.2 * front, hue)
    return dots.layer()


@cached(2)
def _globes(width: int, height: int, levels: tuple[float, ...]) -> tuple[Floats, ...]:
    """Give columns of each one's place, size, light and hue."""
    orbit = _orbit(width, height)
    globes = [
        (x, y, orbit.radius * (0.75 + 0.25 * lit), 0.42 + 0.3 * lit, hue)
        for hue, ((x, y), lit) in enumerate(zip(orbit.nodes.tolist(), levels, strict=True))
    ]
    return (*np.array(globes, np.float32).T[:, :, None],)


def _whole(text: str, width: int, height: int) -> list[str]:
    """Give no lines rather than a stub. Choosing a specialist shows its outputs at full width."""
    lines = list(wrap(text, max(width, 1)))
    return lines if len(lines) <= height else []


@layer
def _name_specialists(
    canvas: Canvas, area: Rect, panel: ByIdentity[Thought], lettering: Lettering
) -> None:
    thought = panel.value
    orbit = _orbit(area.width, area.height)
    earlier = sorted([*thought.missed, *thought.context], key=lambda one: one.position)
    latest = {one.specialist: one for one in (*earlier, *thought.percepts)}
    clear = int(orbit.radius / 2) + 3
    rows = min(area.height // 7, 3)
    places = [(area.x + int(x / 2), area.y + int(y / 4)) for x, y in orbit.nodes.tolist()]
    tops = [min(max(y - (rows + 1) // 2, area.y), area.bottom - 1) for _, y in places]
    for index, (name, hue, (x, y)) in enumerate(zip(SPECIALISTS, _HUES, places, strict=True)):
        one = latest.get(name)
        on_left = _PLACES[index][0] < 0
        on_top = index == 0
        room = min(x - clear - area.x + 1 if on_left else area.right - x - clear, 36)
        top = y if on_top else tops[index]
        if on_top and tops[1] <= y:  # its neighbour's words begin on the same row
            room = min(room, places[1][0] - x - 1)
        end = tops[_BELOW[index]] if index in _BELOW else area.bottom
        said = _whole(one.text, room, 1 if on_top else min(rows, end - top - 1)) if one else []
        style = URGENT | BOLD | REVERSE * (lettering.pick == name)
        ink = lettering.plain if one and one.promoted and one.position >= thought.began else LABEL
        lines = [(shorten(name.upper(), room), hue_unless_stale(lettering, hue), style)]
        for row, (line, colour, look) in enumerate(lines + [(s, ink, URGENT) for s in said]):
            is_before = on_left or (on_top and row == 0)
            left = x - clear + 1 - width_of(line) if is_before else x + clear
            canvas.write(left, top + row * (not on_top), line, colour, look)
        left = x - clear - (room if on_left else (8 if on_top else 0))
        spot = Rect(left, top, 2 * clear + room + (8 if on_top else 0), max(rows, y - top) + 1)
        canvas.hotspots.append((spot, Pick(name)))


@layer
def _draw_context(
    canvas: Canvas, area: Rect, panel: ByIdentity[Thought], landed: int, lettering: Lettering
) -> None:
    """This round's are bright. While it has none, the last context lingers, dimly."""
    thought = panel.value
    present = [one for one in thought.percepts[:landed] if one.promoted]
    under_way = {one.position for one in thought.percepts}
    older = [*{one.text: one for one in thought.context if one.position not in under_way}.values()]
    lines: list[tuple[str, int]] = []
    for one in reversed(present or older[-3:]):
        said = _whole(one.text, area.width - 2, area.height - len(lines))
        if not (said or lines):
            said = fitted(one.text, area.width - 2, area.height)
        hue = hue_unless_stale(lettering, _HUES[_INDEX[one.specialist]])
        lines[:0] = [(line, hue if present else lettering.text) for line in said]
    centre = area.x + area.width // 2
    if spare := area.height - len(lines):
        lines[:0] = [("GLOBAL WORKSPACE", lettering.speech), ("", 0)][:spare]
    top = area.y + (area.height - len(lines)) // 2
    for y, (line, ink) in enumerate(lines, top):
        caption(canvas, area, centre, y, line, ink, URGENT | (BOLD if present else 0))


@layer
def _draw_outputs(
    canvas: Canvas, area: Rect, panel: ByIdentity[Thought], lettering: Lettering
) -> None:
    name = lettering.pick or ""
    outputs = [*{one.text: one for one in panel.value.outputs_of(name)}.values()]
    outputs = sorted(outputs, key=lambda one: -one.position)
    hue = hue_unless_stale(lettering, hue_of(name))
    heading = f"─ {name.upper()}: {'its latest outputs' if outputs else 'no output yet'} "
    canvas.write(area.x, area.y, heading.ljust(area.width, "─"), hue, limit=area.width)
    for y, one in zip(range(area.y + 1, area.bottom), outputs, strict=False):
        fate = "✦ broadcast " if one.promoted else "· peripheral"
        salience = "" if one.salience is None else f" {one.salience:4.0%}"
        line = shorten(f"{fate}{salience}  {one.text}", area.width)
        canvas.write(area.x, y, line, lettering.plain if one.promoted else LABEL)
        canvas.hotspots.append((Rect(area.x, y, area.width, 1), Explain(f"event/{one.position}")))


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    draw_workspace(canvas, scene, scene.zones.content)


MECHANISM = Mechanism(
    "workspace",
    "Global Workspace: what reaches the context",
    Rank.AMBIENT,
    "view",
    ("mind",),
    _draw,
    needs=(Thought,),
    choices=choices,
    intercept=explaining("workspace"),
    hints=(Row("↑↓", "specialist", Scroll(1)),),
)
