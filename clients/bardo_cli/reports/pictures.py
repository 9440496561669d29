"""The page's pictures are worked out here, for its template to draw as SVG."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from bardo_cli.reports.document import RunStory
from bardo_proto.model.run_formatting import count_words
from bardo_proto.model.transcript import Step
from bardo_viewer.paint.canvas import Canvas

CELL = 6, 12
_PLOT = 400, 100


class Plot(NamedTuple):
    """A plot follows one value through the steps of a run, and marks the failures."""

    title: str
    top: str
    bottom: str
    points: str
    marks: list[tuple[float, float]]
    zero: float


class Glyphs(NamedTuple):
    """These glyphs share a row and a colour. Each has its own x, so any font keeps the grid."""

    xs: str
    y: int
    colour: str
    text: str


def plots_of(story: RunStory) -> Iterator[Plot]:
    steps = [step for step in story.steps if step.kind != "stuck"]

    def context(step: Step) -> float | None:
        is_own = step.kind == "model" and not step.depth
        return step.tokens.total if is_own and step.tokens else None

    if any(step.pleasure is not None for step in steps):
        yield _plot("Mood", ("pleased", "troubled"), steps, lambda step: step.pleasure, -1, 1)
    if most := max((context(step) or 0 for step in steps), default=0):
        window = story.run.context and story.run.context.window
        top = max(most, window or 0)
        label = f"{count_words(top)} tokens" + (", the window" if top == window else "")
        yield _plot("Context", (label, "0"), steps, context, 0, top)


def _plot(
    title: str,
    labels: tuple[str, str],
    steps: list[Step],
    value_of: Callable[[Step], float | None],
    low: float,
    high: float,
) -> Plot:
    width, height = _PLOT

    def y_of(value: float) -> float:
        return round(height * (high - value) / (high - low), 1)

    points = [
        (round(width * at / max(len(steps) - 1, 1), 1), y_of(value), step.has_failed)
        for at, step in enumerate(steps)
        if (value := value_of(step)) is not None
    ]
    marks = [(x, y) for x, y, has_failed in points if has_failed]
    line = " ".join(f"{x},{y}" for x, y, _ in [points[0], *points])
    return Plot(title, *labels, line, marks, y_of(0))


def glyphs_of(canvas: Canvas, rows: int) -> Iterator[Glyphs]:
    for y in range(rows):
        cells = zip(canvas.glyph[y].tolist(), canvas.ink[y].tolist(), strict=True)
        drawn = [(ink, x, canvas.char(code)) for x, (code, ink) in enumerate(cells)]
        drawn = sorted(cell for cell in drawn if cell[2].strip())
        for ink, alike in groupby(drawn, key=lambda cell: cell[0]):
            placed = [(x, char) for _, x, glyph in alike for char in glyph]
            xs = " ".join(str(x * CELL[0]) for x, _ in placed)
            text = "".join(char for _, char in placed)
            yield Glyphs(xs, (y + 1) * CELL[1] - 3, f"#{ink:06x}", text)
