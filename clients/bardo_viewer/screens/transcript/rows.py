"""Each step of a transcript is laid out in rows here."""

from collections.abc import Iterator

from bardo_proto.model.run_formatting import span_words, spell_cost_words
from bardo_proto.model.transcript import Step
from bardo_viewer.body.palette import BONE, DREAM_LIT, LABEL, TEXT, WARNING
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.text_rows import Piece, TextRow
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD
from bardo_viewer.paint.typeset import wrap_lines

PLAIN = 0xB09CA8
_CODE = 0x98B0C0
_GOOD, _BAD = STATUS_COLOURS["done"], STATUS_COLOURS["failed"]
_OUTCOMES = {
    "ok": Piece("✓ ", _GOOD),
    "failed": Piece("✗ ", _BAD, BOLD),
    "denied": Piece("- ", WARNING),
    "cancelled": Piece("- ", LABEL),
    "open": Piece("… ", STATUS_COLOURS["working"]),
}
_FOLDED_DIFF_ROWS = 8
_FOLDED_ERROR_ROWS = 2
_MOST_ROWS = 3000


def mark_of(step: Step) -> Piece:
    """Give the sign that opens a step, in its colour."""
    if step.kind == "prompt":
        return Piece("> ", DREAM_LIT, BOLD)
    if step.kind == "waiting":
        return Piece("? ", STATUS_COLOURS["waiting"], BOLD)
    if step.kind == "stuck":
        return Piece("! ", STATUS_COLOURS["stuck"], BOLD)
    if step.kind == "ending":
        inks = {str(status): ink for status, ink in STATUS_COLOURS.items()}
        return Piece("■ ", inks.get(step.name, LABEL), BOLD)
    if step.kind == "model" and step.outcome == "ok":
        return Piece("◆ ", BONE)
    return _OUTCOMES[step.outcome or "ok"]


def nesting(step: Step) -> Piece:
    return Piece("│ " * step.depth, DREAM_LIT)


@cached(256)
def rows_of(step: Step, width: int, is_unfolded: bool) -> tuple[TextRow, ...]:
    margin = nesting(step)
    room = max(width - len(margin.text) - 2, 4)
    first, *rest = [*_body(step, room, is_unfolded)][:_MOST_ROWS]
    indent = Piece("  ", TEXT)
    rows = [first._replace(left=(margin, mark_of(step), *first.left))]
    return (*rows, *(row._replace(left=(margin, indent, *row.left)) for row in rest))


def _body(step: Step, width: int, is_unfolded: bool) -> Iterator[TextRow]:
    ink = mark_of(step).ink
    took = () if step.seconds is None else (Piece(span_words(step.seconds), LABEL),)
    who = (Piece(f"{step.agent}: ", DREAM_LIT),) if step.agent and step.depth else ()
    if step.kind == "prompt":
        yield from _lines(step.text or "[a prompt whose words were not kept]", width, PLAIN, BOLD)
    elif step.kind == "waiting":
        lasted = f" ({span_words(step.seconds)})" if step.seconds is not None else ""
        yield from _lines(f"{step.text}{lasted}", width, ink)
    elif step.kind == "stuck":
        yield from _lines(f"Stuck from here: {step.text} ({spell_cost_words(step)})", width, ink)
    elif step.kind == "ending":
        yield from _lines(step.text or step.name, width, ink)
        yield from _markdown(step.output, width) if step.output else ()
    elif step.kind == "model" and step.text and step.outcome == "ok":
        yield from [TextRow(who)] * bool(who)
        yield from _markdown(step.text, width)
    else:
        outcome = f" {step.outcome}" * (step.outcome in ("denied", "cancelled"))
        name = Piece(
            step.name + outcome, LABEL if step.kind == "model" else PLAIN, BOLD * step.is_tool
        )
        given = ", ".join(edit.path for edit in step.edits) or step.text or ""
        yield TextRow((*who, name, Piece("" if is_unfolded else f" {given}", TEXT)), took)
        yield from _call(step, width, is_unfolded)
    if step.is_cut and (is_unfolded or step.kind != "call"):
        more = "the log has the rest" if is_unfolded else "enter shows the rest"
        yield TextRow((Piece(f"[{more}]", LABEL),))


def _call(step: Step, width: int, is_unfolded: bool) -> Iterator[TextRow]:
    if is_unfolded and step.input and not step.edits:
        yield from _lines(step.input, width, _CODE)
    for edit in step.edits:
        if is_unfolded or len(step.edits) > 1:
            yield from _lines(edit.path, width, PLAIN)
        yield from _at_most(_diff(edit.diff, width), None if is_unfolded else _FOLDED_DIFF_ROWS)
    if step.error:
        error = _lines(step.error, width, _BAD)
        yield from _at_most(error, None if is_unfolded else _FOLDED_ERROR_ROWS)
    if is_unfolded and step.output and step.output != step.error:
        yield from _lines(f"→ {step.output}", width, TEXT)


def _lines(text: str, width: int, ink: int, looks: int = 0) -> list[TextRow]:
    return [TextRow((Piece(line, ink, looks),)) for line in wrap_lines(text.strip("\n"), width)]


def _at_most(rows: list[TextRow], most: int | None) -> list[TextRow]:
    if most is None or len(rows) <= most + 1:
        return rows
    return [*rows[:most], TextRow((Piece(f"[{len(rows) - most:,} more lines]", LABEL),))]


def _diff(diff: str, width: int) -> list[TextRow]:
    rows = []
    for line in diff.splitlines():
        ink = {"+": _GOOD, "-": _BAD}.get(line[:1], TEXT)
        rows += _behind(Piece(f"{line[:1]} ", ink), line[1:], width, ink)
    return rows


def _behind(margin: Piece, line: str, width: int, ink: int) -> list[TextRow]:
    parts = wrap_lines(line, max(width - len(margin.text), 1))
    return [TextRow((margin, Piece(part, ink))) for part in parts]


def _markdown(text: str, width: int) -> list[TextRow]:
    """Set code and headings apart. Every other character is shown as it was written."""
    rows: list[TextRow] = []
    is_code = False
    for line in text.strip().split("\n"):
        if line.lstrip().startswith("```") and line.count("```") == 1:
            is_code = not is_code
        elif is_code:
            rows += _behind(Piece("▏ ", LABEL), line, width, _CODE)
        else:
            rows += _lines(line, width, BONE, BOLD * line.startswith("#"))
    return rows or _lines(text, width, BONE)
