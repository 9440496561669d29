"""Events as rows of a page, and the pages of one tick and of one event."""

from collections.abc import Iterator
from itertools import islice

from bardo_daemon.golem.event_kinds import describe
from bardo_daemon.golem.state import GolemState
from bardo_daemon.queries.span_provenance import appraisal_in, in_words, span_positions
from bardo_daemon.store.history_reader import Archive, meaning_of, opening_state
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.explanation_pages import Page, Prose, Table, TableRow
from bardo_proto.text import safe_text
from bardo_proto.wire import Row

_COLUMNS = ["position", "time", "event"]
_EACH_SIDE = 40
_LONGEST = 200
# Where events bear no tick, those this close in time stand for one.
_SAME_TICK_S = 0.5


def event_table(archive: Archive, golem: str, title: str, positions: list[int]) -> Table:
    entries = []
    for position in positions:
        row = next(archive.log.walk(golem, position, False, position), None)
        entries.append(entry_of(row) if row else TableRow([str(position), "", "expired"]))
    return Table(title, _COLUMNS, entries)


def _row_at(archive: Archive, state: GolemState, position: int) -> Row | Page:
    """Give the row, or the page that says why there is none."""
    rows = archive.log.walk(state.golem, position, False, min(position, state.position))
    if row := next(rows, None):
        return row
    why = "There is no such event."
    if 0 < position <= opening_state(archive.log, state.golem).position:
        why = "Expired: it is from before the start of this log."
    return Page(f"Event {position}", [Prose(why)])


def event_page(archive: Archive, state: GolemState, position: int) -> Page:
    row = _row_at(archive, state, position)
    if isinstance(row, Page):
        return row
    page = page_of(row)
    if appraised := appraisal_in(row):
        page.blocks.insert(1, Prose(f"Derived by the rule {in_words(appraised)}"))
        spans = sorted(span_positions(archive.log, row, appraised).values())
        if ended := [span for span in spans if span <= state.position]:
            page.blocks.append(event_table(archive, state.golem, "Its spans", ended))
    return page


def page_of(row: Row) -> Page:
    about = f"{to_iso(row.time)}, from {row.source_kind} {row.source}."
    return Page(f"Event {row.position}", [Prose(about), Prose(row.raw.decode(errors="replace"))])


def tick_page(archive: Archive, state: GolemState, position: int) -> Page:
    """Nothing after the state's own position is listed."""
    golem = state.golem
    row = _row_at(archive, state, position)
    if isinstance(row, Page):
        return row
    tick = archive.state_as_of(golem, None, position).tick

    def same_tick(rows: Iterator[Row]) -> list[Row]:
        found: list[Row] = []
        unsure: list[Row] = []
        for other in islice(rows, _EACH_SIDE):
            own = decoded.tick if (decoded := meaning_of(other)) else None
            if own not in (None, tick):
                break
            unsure += [other] if decoded else []
            if own is not None or abs(other.time - row.time) <= _SAME_TICK_S:
                found = found + unsure
                unsure = []
        return found

    before = same_tick(archive.log.walk(golem, position - 1, True))
    after = same_tick(archive.log.walk(golem, position + 1, False, state.position))
    title = f"Tick {tick}" if tick is not None else f"Around event {position}"
    events = Table(
        "Its events", _COLUMNS, [entry_of(one) for one in (*reversed(before), row, *after)]
    )
    return Page(title, [Prose(f"{to_iso(row.time)}. You came by event {position}."), events])


def entry_of(row: Row) -> TableRow:
    decoded = meaning_of(row)
    words = (describe(decoded.event) if decoded else None) or row.raw.decode(errors="replace")
    cells = [str(row.position), to_iso(row.time)[11:], safe_text(words, _LONGEST)]
    return TableRow(cells, f"event/{row.position}")
