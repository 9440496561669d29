"""A report in plain text, to paste to a colleague."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain

from bardo_cli.output.durations import format_duration
from bardo_cli.output.printing import counted
from bardo_cli.reports.life_json import Fields
from bardo_proto.text import safe_text

_WIDTH = 96
_MARGIN = 11
_BAR = 20
_TYPES_NAMED = 6


def write(figures: Fields, decisions: Iterable[Fields]) -> Iterator[bytes]:
    lines = chain(_summary(figures), chain.from_iterable(map(_decision, decisions)))
    return (f"{safe_text(line).rstrip()}\n".encode() for line in lines)


def _summary(figures: Fields) -> Iterator[str]:
    yield f"Report on {figures['golem']}" + (" (simulated)" if figures["simulated"] else "")
    yield f"{_moment(figures['start'])} to {_moment(figures['end'])} ({_length(figures)})"
    lives = figures["lives"]
    omitted = figures["lives_omitted"]
    if omitted:
        yield f"{counted(omitted, 'earlier life', 'earlier lives')} not shown: choose with --to."
    for number, life in enumerate(lives, omitted + 1):
        yield ""
        if len(lives) > 1:
            yield f"Life {number} of {len(lives) + omitted}, from {_moment(life['start'])}"
        yield from _life(life)
    yield ""
    if figures["runs"]:
        yield from _field(
            "Runs", [f"{r['id']}  {r['status']}: {r['why']}" for r in figures["runs"]]
        )
    types = [f"{count:,} {name}" for name, count in figures["event_types"].items()]
    rest = [counted(len(types) - _TYPES_NAMED, "more type")] if len(types) > _TYPES_NAMED else []
    named = [f"{figures['events']:,} in all", *types[:_TYPES_NAMED], *rest]
    yield from _field("Events", named if types else [])
    yield from _field("Gaps", _gaps(figures["gaps"]))
    markers = ", ".join(f"{count:,} {kind}" for kind, count in figures["markers"].items() if count)
    yield from _field("Markers", [markers] if markers else [])
    notes = [f"{_moment(b['time'])}  {b['note'] or '(no note)'}" for b in figures["bookmarks"]]
    yield from _field("Bookmarks", notes)
    yield from _totals(figures["decision_totals"], figures["decisions_omitted"])


def _life(life: Fields) -> Iterator[str]:
    yield from _field("Born", [_moment(life["born"])] if life["born"] else [], "not recorded")
    cause = f"cause: {life['cause_of_death'] or 'not reported'}"
    fates = {"alive": [], "dying": [f"under way at the end; {cause}"]}
    death = [f"{_moment(life['died'])}; {cause}"] if life["died"] else fates[life["state"]]
    yield from _field("Death", death, "none recorded")
    spells = [
        f"{spell['phase']:<14} {_length(spell):>11}  from {_moment(spell['start'])}"
        for spell in life["phases"]
    ]
    if omitted := life["phases_omitted"]:
        spells.insert(0, f"({counted(omitted, 'earlier spell')} not shown)")
    if omitted or len({spell["phase"] for spell in life["phases"]}) < len(life["phases"]):
        totals = (
            f"{phase} {format_duration(seconds)}" for phase, seconds in life["phase_s"].items()
        )
        spells.append(f"in all: {', '.join(totals)}")
    yield from _field("Phases", spells, "none reported")
    felt_s = sum(life["mood_s"].values()) or 1
    moods = [
        f"{mood:<14} {format_duration(s):>11}  {s / felt_s:>4.0%}  {'█' * round(_BAR * s / felt_s)}"
        for mood, s in life["mood_s"].items()
    ]
    apart = {"no_mood_s": "with no mood reported", "silent_s": "silent", "dead_s": "dead"}
    lengths = ((format_duration(life[key]), words) for key, words in apart.items())
    rest = [f"{long} {words}" for long, words in lengths if long != format_duration(0)]
    moods = moods or ["no time in any"]
    yield from _field("Moods", [*moods, f"not counted: {', '.join(rest)}"] if rest else moods)


def _gaps(gaps: Fields) -> list[str]:
    if not gaps["count"]:
        return []
    which = "; the longest" if gaps["count"] > len(gaps["longest"]) else ""
    return [
        f"{gaps['count']:,} with no event, {format_duration(gaps['total_s'])} in all{which}:",
        *(f"{_length(gap):>11}  from {_moment(gap['start'])}" for gap in gaps["longest"]),
    ]


def _totals(totals: Fields, omitted: int) -> Iterator[str]:
    made = "{count:,} in all: {after_a_marker:,} after a marker, {with_dissent:,} over MAGI dissent"
    yield from _field("Decisions", [made.format_map(totals)] if totals["count"] else [])
    outcomes = []
    if totals["outcome_sum"] is not None:
        judged = "{good:,} good, {bad:,} bad, {even:,} even, {without_outcome:,} not reported"
        outcomes.append(f"{judged.format_map(totals)}; sum {totals['outcome_sum']:+.4g}")
    if totals["other_outcomes"]:
        outcomes.append(f"{totals['other_outcomes']:,} for decisions outside this report")
    yield from _field("Outcomes", outcomes, "none reported")
    if 0 < omitted < totals["count"]:
        yield ""
        yield f"The last {totals['count'] - omitted:,} follow; --decisions all lists every one."


def _decision(decision: Fields) -> Iterator[str]:
    yield ""
    yield "  ".join(filter(None, [_moment(decision["time"]), decision["tier"], decision["id"]]))
    felt = [
        f"{m['kind']} {m['strength']:.2f}" + (f": {m['situation']}" if m["situation"] else "")
        for m in decision["markers"]
    ]
    yield from _field("  marker", felt)
    yield from _field("  decided", [decision["text"] + " (unfinished)" * (not decision["done"])])
    dissent = [
        f"{v['voice']} voted {v['verdict']}" + (f": {v['text']}" if v["text"] else "")
        for v in decision["overruled"]
    ]
    if dissent:
        yield from _field("  dissent", dissent)
    outcome = decision["outcome"]
    yield from _field("  outcome", [] if outcome is None else [f"{outcome:+.4g}"], "not reported")


def _field(label: str, lines: list[str], absent: str = "none") -> Iterator[str]:
    for line in lines or [absent]:
        for part in textwrap.wrap(safe_text(line), _WIDTH - _MARGIN, break_long_words=False):
            yield f"{label:<{_MARGIN}}{part}"
            label = ""


def _moment(iso: str) -> str:
    return f"{iso[:10]} {iso[11:19]} UTC"


def _length(fields: Fields) -> str:
    return format_duration(fields["duration_s"])
