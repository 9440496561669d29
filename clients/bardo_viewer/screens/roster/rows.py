"""An entry of the roster takes from one row to five, by its room and by whether it is selected."""

from bardo_proto.model.roster import RosterRow
from bardo_proto.model.run_formatting import context_words, cost_words, count_words, span_words
from bardo_proto.model.runs import Run
from bardo_viewer.body.palette import ASH, BONE, LABEL, PHASE_COLOURS, ROSE_BRIGHT, TEXT
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.text_rows import Piece, TextRow
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import fitted
from bardo_viewer.model.run_views import ListedRow
from bardo_viewer.paint.canvas import BOLD
from bardo_viewer.paint.typeset import shorten, width_of
from bardo_viewer.screens.roster.faces import FACE_COLUMNS

_PLAIN = 0xB09CA8
_STATUS_COLUMNS = 8
_NARROW_BELOW = 56
_ONE_LINE_FROM = 130
_SHORT = {"interrupted": "stopped", "conservation": "conserve", "declining": "decline"}


def status_of(row: RosterRow) -> Piece:
    if run := row.run:
        word = _SHORT.get(run.sign, run.sign).upper()
        return Piece(word, STATUS_COLOURS[run.sign], BOLD * row.needs_person)
    own = row.feelings
    if own is None or own.silent:
        return Piece("SILENT", ASH)
    if own.life != "alive":
        return Piece(own.life.upper(), ROSE_BRIGHT, BOLD)
    phase = own.phase or "alive"
    word = shorten(_SHORT.get(phase, phase).upper(), _STATUS_COLUMNS)
    return Piece(word, PHASE_COLOURS.get(phase, TEXT), BOLD * row.needs_person)


def rows_of(listed: ListedRow, width: int, is_selected: bool, most: int) -> list[TextRow]:
    """The first row leaves room for the face."""
    name, row = listed
    run = row.run
    status = status_of(row)
    is_narrow = width < _NARROW_BELOW
    gap = " " * (FACE_COLUMNS + 1)
    padded = f"{status.text:<{_STATUS_COLUMNS}} "
    opening = Piece(gap, TEXT), status._replace(text=padded)
    who = [Piece(name.golem, _PLAIN, BOLD * is_selected)]
    who += [Piece(f" {run.title}", TEXT)] if run and run.title else []
    why = Piece(_why(row), status.ink if row.needs_person else BONE if run and run.open else TEXT)
    is_quiet = run is None or (run.status in ("done", "interrupted") and not run.spell)
    if is_narrow:
        rows = [TextRow((opening[0], who[0]), (Piece(_age(row), LABEL),))]
        said = f"{status.text} {run.title or '' if run and is_quiet else why.text}"
        rows += _wrapped(status._replace(text=said, looks=0), "", width, 1 + 2 * is_selected)
        figures = " · ".join(filter(None, (one.text.strip() for one in _figures(row)[1:])))
        rows += [TextRow((Piece(figures, LABEL),))] * bool(figures and is_selected)
        return rows[:most]
    if width >= _ONE_LINE_FROM:
        label = shorten("".join(piece.text for piece in who), room := width // 3)
        pad = Piece(" " * (room + 2 - width_of(label)), TEXT)
        pieces = (
            who[0]._replace(text=label[: len(name.golem)]),
            Piece(label[len(name.golem) :], TEXT),
        )
        rows = [TextRow((*opening, *pieces, pad, why), _figures(row))]
        is_cut = width_of(why.text) > width - room - 44
        rows += _wrapped(why, gap, width, 3 * (is_selected and is_cut))
    else:
        rows = [TextRow((*opening, *who), _figures(row))]
        rows += _wrapped(why, gap, width, 3 if is_selected else int(not is_quiet or run is None))
    if is_selected and run:
        rows.append(TextRow((Piece(gap + _details(row, run), LABEL),)))
    return rows[:most]


def _wrapped(piece: Piece, indent: str, width: int, most: int) -> list[TextRow]:
    lines = fitted(piece.text, width - len(indent), most) if most and piece.text else []
    return [TextRow((piece._replace(text=indent + line),)) for line in lines]


def _why(row: RosterRow) -> str:
    if (run := row.run) is None:
        own = row.feelings
        vitality = own and own.vitality is not None and f"vitality {own.vitality:.2f}"
        words = (own.face, own.phase, vitality) if own else ()
        return ", ".join(word for word in words if isinstance(word, str))
    if run.status == "working" and run.open:
        call = run.open[-1]
        return f"{rough_duration(row.now - call.since)} in {call.text}"
    if run.status == "failed" and run.last_error:
        return f"{run.last_error} · at {run.failed_at}" if run.failed_at else run.last_error
    return run.why.removeprefix("It needs you: ")


def _age(row: RosterRow) -> str:
    return rough_duration(row.now - row.heard_at)


def _figures(row: RosterRow) -> tuple[Piece, ...]:
    run = row.run
    context = ""
    if run and run.context:
        used, window = run.context.used, run.context.window
        context = f"{used / window:.0%}" if window else count_words(used)
    cost = (run and cost_words(run)) or ""
    return Piece(f"{_age(row):>7}", LABEL), Piece(f"{context:>6}", TEXT), Piece(f"{cost:>10}", TEXT)


def _details(row: RosterRow, run: Run) -> str:
    slowest = row.slowest and f"slowest {row.slowest.name} {span_words(row.slowest.seconds)}"
    calls = f"{run.calls:,} call{'s' * (run.calls != 1)}"
    calls += f", {run.failed_calls:,} failed" if run.failed_calls else ""
    context = (words := context_words(run)) and f"context {words}"
    return " · ".join(one for one in (slowest, calls, context, run.project) if isinstance(one, str))
