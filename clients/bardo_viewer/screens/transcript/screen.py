"""The transcript's screen shows the lines around its cursor, under the run's figures."""

from bisect import bisect_left
from typing import NamedTuple

from bardo_proto import wire
from bardo_proto.model.run_formatting import context_words, cost_words, span_words
from bardo_proto.model.runs import Run
from bardo_proto.model.transcript import Step, StepKey
from bardo_viewer.atlas.mechanism import draw_waiting
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import LABEL, TEXT, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.text_rows import Piece, TextRow, draw_row
from bardo_viewer.model.commands import FindInRun, Flip, GoToStep, OpenStep, SelectLine
from bardo_viewer.model.run_views import TranscriptView
from bardo_viewer.model.view_state import Row, View
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.sprites import paste
from bardo_viewer.screens.screen import Screen
from bardo_viewer.screens.transcript.rows import rows_of
from bardo_viewer.screens.transcript.waterfall import waterfall_rows

_NO_RUN = "This agent has told of no run, so it has no transcript. R lists those that have one."
# The next page is fetched when the cursor comes this near to the end of the steps in hand.
_MARGIN = 10
_WIDEST = 140


class _Line(NamedTuple):
    step: Step
    number: int
    row: TextRow


class _Layout(NamedTuple):
    """This is all that decides which lines there are."""

    page: ByIdentity[wire.Transcript]
    hidden_from: float
    width: int
    unfolded: StepKey | None
    is_waterfall: bool

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.page.value.steps if step.position < self.hidden_from]

    def lines_of(self, step: Step) -> list[_Line]:
        if self.is_waterfall:
            return [_Line(step, 0, TextRow(()))]
        rows = rows_of(step, self.width, step.key == self.unfolded)
        return [_Line(step, number, row) for number, row in enumerate(rows)]

    def around(self, cursor: tuple[StepKey, int] | None, reach: int) -> tuple[list[_Line], int]:
        """Give the lines within `reach` of the cursor, and its place among them."""
        steps = self.steps
        if not steps:
            return [], 0
        at = len(steps) if cursor is None else bisect_left(steps, cursor[0], key=lambda s: s.key)
        first = last = min(at, len(steps) - 1)
        lines = self.lines_of(steps[first])
        index = len(lines) - 1 if cursor is None else min(cursor[1], len(lines) - 1)
        while index < reach and first:
            first -= 1
            earlier = self.lines_of(steps[first])
            lines[:0] = earlier
            index += len(earlier)
        while len(lines) - index <= reach and (last := last + 1) < len(steps):
            lines += self.lines_of(steps[last])
        return lines, index


def _layout_of(scene: Scene) -> _Layout | None:
    page = scene.panels.transcript
    place = scene.view.transcript
    if page is None or page.run is None or (page.golem, page.run.id) != place.of:
        return None
    hidden_from = min(scene.watermark, scene.heard_through + 1)
    width = min(scene.zones.content.width - 1, _WIDEST)
    return _Layout(ByIdentity(page), hidden_from, width, place.unfolded, scene.view.other_side)


def step_in_focus(scene: Scene) -> Step | None:
    layout = _layout_of(scene)
    lines, index = layout.around(scene.view.transcript.cursor, 0) if layout else ([], 0)
    return lines[index].step if lines else None


def can_unfold(step: Step, place: TranscriptView) -> bool:
    return step.key != place.unfolded and (step.kind == "call" or step.is_cut)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    if scene.view.transcript.of is None:
        draw_waiting(canvas, scene, area, _NO_RUN)
    if (layout := _layout_of(scene)) is None or (run := layout.page.value.run) is None:
        return
    told = scene.evidence
    run = told if told and told.id == run.id else run
    headings = _headings(run, layout.page.value, area.height >= 10)
    for y, heading in enumerate(headings, area.y):
        draw_row(canvas, area.x + 1, y, area.width - 1, heading)
    below = Rect(area.x, area.y + len(headings), area.width, area.height - len(headings))
    until = float(int(scene.time)) if layout.is_waterfall and not run.ended else run.heard_at
    listing = _listing(below, layout, scene.view.transcript.cursor, until, scene.tones)
    paste(canvas, below, listing, paper=True)
    canvas.hotspots += listing.hotspots


def _headings(run: Run, page: wire.Transcript, has_room: bool) -> list[TextRow]:
    status = Piece(f"{run.sign.upper()} ", STATUS_COLOURS[run.sign], BOLD)
    slowest = page.slowest and f"slowest {page.slowest.name} {span_words(page.slowest.seconds)}"
    context = (words := context_words(run)) and f"context {words}"
    calls = f"{run.calls:,} call{'s' * (run.calls != 1)}"
    calls += f", {run.failed_calls:,} failed" if run.failed_calls else ""
    figures = (cost_words(run), context, slowest, calls)
    line = Piece(" · ".join(one for one in figures if isinstance(one, str)), LABEL)
    if not has_room:
        return [TextRow((status, line))]
    return [TextRow((status, Piece(run.title or run.id, TEXT))), TextRow((line,))]


@cached(1)
def _listing(
    area: Rect, layout: _Layout, cursor: tuple[StepKey, int] | None, until: float, tones: Tones
) -> Canvas:
    lines, index = layout.around(cursor, area.height)
    # What has just been unfolded is read from its top, so the cursor rides high.
    first = max(min(index - area.height // 4, len(lines) - area.height), 0)
    shown = lines[first : first + area.height]
    rows = [line.row for line in shown]
    if layout.is_waterfall:
        rows = waterfall_rows([line.step for line in shown], until, area.width - 1)
    listing = Canvas(area.width, area.height, tones.void)
    listing.style[:] = KEPT
    for y, (line, row) in enumerate(zip(shown, rows, strict=True)):
        if first + y == index:
            listing.paper[y] = mix(tones.void, tones.accent, 0.14)
            listing.write(0, y, "▸", tones.light, KEPT)
        draw_row(listing, 1, y, area.width - 1 if layout.is_waterfall else layout.width, row)
        spot = Rect(area.x, area.y + y, area.width, 1)
        listing.hotspots.append((spot, SelectLine(line.step.key, line.number)))
    return listing


def _scroll(scene: Scene, steps: int) -> None:
    place = scene.view.transcript
    if (layout := _layout_of(scene)) is None or not layout.steps:
        return
    page = layout.page.value
    lines, index = layout.around(place.cursor, abs(steps))
    if index + steps >= len(lines) and not page.more_after:
        place.cursor = place.around = None
        return
    line = lines[min(max(index + steps, 0), len(lines) - 1)]
    place.cursor = line.step.key, line.number
    at = page.steps.index(line.step)
    margin = _MARGIN + scene.height
    is_near_start = page.more_before and at < margin
    if place.around is None or is_near_start or (page.more_after and len(page.steps) - at < margin):
        place.around = line.step.key


def _back(view: View) -> bool:
    place = view.transcript
    if place.unfolded is None:
        return False
    if place.cursor and place.cursor[0] == place.unfolded:
        place.cursor = place.unfolded, 0
    place.unfolded = None
    return True


def _hints(scene: Scene) -> list[Row]:
    step = step_in_focus(scene)
    opens = step and can_unfold(step, scene.view.transcript)
    return [
        Row("S", "slowest", FindInRun("slowest")),
        Row("}", "stuck", FindInRun("spell")),
        Row("enter", "unfold" if opens else "go there", OpenStep()),
        Row("tab", "words" if scene.view.other_side else "waterfall", Flip()),
        Row("]", "failure", FindInRun("failure")),
    ]


SCREEN = Screen(
    "T",
    "Transcript: one run",
    draw,
    own_keys={
        "enter": OpenStep(),
        "j": GoToStep(),
        "]": FindInRun("failure"),
        "[": FindInRun("failure", backward=True),
        "}": FindInRun("spell"),
        "{": FindInRun("spell", backward=True),
        "S": FindInRun("slowest"),
    },
    key_bar=lambda view: {"runs": "", "hearth": ""},
    hints=_hints,
    suits=lambda seen: seen.run is not None,
    back=_back,
    scroll=_scroll,
    is_never_distorted=True,
    has_other_side=True,
    has_timeline=False,
    lists_steps=True,
)
