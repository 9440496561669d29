"""The report on a life reads a Golem's rows, and sums up its phases, moods and decisions."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from bardo_cli.arguments import privacy, ranges
from bardo_cli.reports import life_json, life_text
from bardo_daemon.share.decision_list import DecisionList
from bardo_daemon.share.life_summary import RangeSummary
from bardo_daemon.share.log_range import LogRange
from bardo_daemon.store.base_state import thaw


def life_report(
    cut: LogRange, private: privacy.Privacy, most_decisions: int, as_json: bool
) -> Iterator[bytes]:
    [golem] = cut.golems
    with contextlib.closing(DecisionList()) as decisions:
        redactor = private.redactor_for(cut)
        base = redactor.redact(replace(cut.base(golem), history=b"[]"))
        bookmarks = [*map(redactor.redact, cut.bookmarks())]
        summary = RangeSummary(thaw(base), max(cut.start, golem.start), decisions)
        rows = ranges.with_progress(cut.rows(golem, base.position), cut, "Summing up")
        summary.read(map(redactor.redact, rows), min(cut.end, golem.now))
        tally = decisions.tally()
        omitted = max(tally.count - most_decisions, 0)
        figures = life_json.figures(base.golem, summary, tally, omitted, bookmarks)
        write = life_json.write if as_json else life_text.write
        yield from write(figures, map(life_json.decision, decisions.entries(omitted)))
    privacy.tell_of_redaction(redactor)
