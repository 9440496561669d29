"""A report's figures under their public names. The text is written from the same ones."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from bardo_cli.output.run_json import run_json
from bardo_daemon.share.decision_list import ReportedDecision, Tally
from bardo_daemon.share.life_summary import RangeSummary
from bardo_proto.events.timestamps import to_iso
from bardo_proto.text import safe_json
from bardo_proto.wire import Bookmark

Fields = dict[str, Any]
_TIMES = {"start", "end", "born", "died", "time"}
# Their keys are the agent's words, and their values amounts.
_TOTALS = {"event_types", "phase_s", "mood_s"}


def figures(
    golem: str, summary: RangeSummary, tally: Tally, omitted: int, bookmarks: list[Bookmark]
) -> Fields:
    longest = sorted(summary.longest_gaps, key=lambda gap: gap[1])
    return _public(
        golem=golem,
        simulated=summary.simulated,
        start=summary.start,
        end=summary.lives[-1].end,
        duration_s=summary.lives[-1].end - summary.start,
        events=summary.events,
        event_types=summary.event_types,
        lives=list(summary.lives),
        lives_omitted=summary.life_count - len(summary.lives),
        gaps={
            "count": summary.gap_count,
            "total_s": summary.gaps_s,
            "longest": [{"start": start, "duration_s": length} for length, start in longest],
        },
        markers=summary.markers,
        bookmarks=[{"time": b.time, "position": b.position, "note": b.note} for b in bookmarks],
        decision_totals=tally,
        decisions_omitted=omitted,
    ) | {"runs": [run_json(golem, run) for run in summary.runs]}


def decision(entry: ReportedDecision) -> Fields:
    cue = entry.decision
    return _public(
        time=cue.first_time,
        position=cue.first,
        id=cue.id,
        tier=cue.tier,
        text=cue.text,
        done=cue.done,
        markers=[_some(m, "time", "kind", "strength", "situation") for m in cue.follows],
        overruled=[_some(v, "voice", "verdict", "confidence", "text") for v in entry.overruled],
        outcome=entry.outcome,
    )


def write(figures: Fields, decisions: Iterable[Fields]) -> Iterator[bytes]:
    """Write one document, of which the decisions are written as they are read."""
    yield _formatted(figures).removesuffix(b"\n}") + b',\n  "decisions": ['
    for index, fields in enumerate(decisions):
        indented = textwrap.indent(_formatted(fields).decode(), "    ")
        yield (b",\n" if index else b"\n") + indented.encode()
    yield b"\n  ]\n}\n"


def _some(source: object, *names: str) -> Fields:
    return {name: getattr(source, name) for name in names}


def _formatted(fields: Fields) -> bytes:
    return safe_json(msgspec.json.format(msgspec.json.encode(fields)))


def _public(**fields: object) -> Fields:
    return {name: _shown(name, value) for name, value in msgspec.to_builtins(fields).items()}


def _shown(name: str, value: Any) -> Any:
    if name in _TOTALS:
        return {key: round(value[key], 3) for key in sorted(value, key=lambda key: -value[key])}
    if isinstance(value, dict):
        return {key: _shown(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_shown("", inner) for inner in value]
    if name in _TIMES and value is not None:
        return to_iso(value)
    return round(value, 3) if name.endswith("_s") else value
