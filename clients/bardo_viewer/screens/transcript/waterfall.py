"""The waterfall gives each step one row, with a bar that shows when it ran."""

from collections.abc import Sequence

from bardo_proto.model.run_formatting import span_words
from bardo_proto.model.transcript import Step, waterfall
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.text_rows import Piece, TextRow
from bardo_viewer.screens.transcript.rows import PLAIN, mark_of, nesting

_TIME_COLUMNS = 8
_WIDEST_LABEL = 40


def waterfall_rows(steps: Sequence[Step], until: float, width: int) -> list[TextRow]:
    """The bars are scaled to these steps alone."""
    columns = max(width - min(2 * width // 5, _WIDEST_LABEL) - _TIME_COLUMNS, 1)
    rows = []
    for step, (start, length) in zip(steps, waterfall(steps, until), strict=True):
        mark = mark_of(step)
        before = min(int(start * columns), columns - 1)
        cells = min(round(length * columns), columns - before)
        bar = ("░" if step.kind in ("waiting", "stuck") else "█") * cells or "▏"
        took = "" if step.seconds is None else span_words(step.seconds)
        name = step.name or (step.text if step.kind == "prompt" else None) or step.kind
        name = f"{step.agent}: {name}" if step.agent and step.depth else name
        given = Piece(f" {step.text}" if step.kind == "call" and step.text else "", LABEL)
        right = (
            Piece(f"{' ' * before}{bar}".ljust(columns), mark.ink),
            Piece(f"{took:>{_TIME_COLUMNS}}", LABEL),
        )
        rows.append(TextRow((nesting(step), mark, Piece(name, PLAIN), given), right))
    return rows
