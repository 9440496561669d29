"""Decisions joined to their outcomes. They wait on disk, since a log may hold any number."""

import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from bardo_daemon.golem.state import GolemState
from bardo_proto.model.cues import Cue, Decision, Outcome
from bardo_proto.model.snapshot import Vote


class ReportedDecision(Struct):
    """This is one decision of a report, with its dissent and its outcome."""

    decision: Decision
    overruled: list[Vote]
    outcome: float | None = None


class Tally(Struct):
    """A tally counts a report's decisions by what preceded and followed them."""

    count: int
    after_a_marker: int
    with_dissent: int
    good: int
    bad: int
    even: int
    without_outcome: int
    outcome_sum: float | None
    # Outcomes that name a decision from before the range, or none that is known.
    other_outcomes: int


class DecisionList:
    """The list keeps a report's decisions on disk."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """CREATE TABLE decisions (first INTEGER PRIMARY KEY, id, led, split, entry, outcome);
               CREATE INDEX by_id ON decisions (id);"""
        )
        # The decision that may still grow is written only when something else needs it.
        self._latest: ReportedDecision | None = None
        self._other_outcomes = 0

    def note(self, cue: Cue, state: GolemState) -> None:
        if isinstance(cue, Decision):
            if self._latest and self._latest.decision.first != cue.first:
                self._flush()
            rounds = (d.votes for d in state.magi.dissents if d.position == cue.first)
            self._latest = ReportedDecision(cue, next(rounds, []))
        elif isinstance(cue, Outcome):
            self._flush()
            self._other_outcomes += not self._database.execute(
                """UPDATE decisions SET outcome = ?
                   WHERE first = (SELECT max(first) FROM decisions WHERE id = ?)""",
                (cue.value, cue.decision_id),
            ).rowcount

    def tally(self) -> Tally:
        self._flush()
        [(*counts, total)] = self._database.execute(
            """SELECT count(*), total(led), total(split), total(outcome > 0), total(outcome < 0),
               total(outcome = 0), total(outcome IS NULL), sum(outcome) FROM decisions"""
        )
        return msgspec.convert(
            dict(zip(Tally.__struct_fields__, [*counts, total, self._other_outcomes], strict=True)),
            Tally,
            strict=False,
        )

    def entries(self, skip: int) -> Iterator[ReportedDecision]:
        """Yield the entries, oldest first."""
        self._flush()
        for packed, outcome in self._database.execute(
            "SELECT entry, outcome FROM decisions ORDER BY first LIMIT -1 OFFSET ?", [skip]
        ):
            entry = msgspec.msgpack.decode(packed, type=ReportedDecision)
            entry.outcome = outcome
            yield entry

    def close(self) -> None:
        self._database.close()

    def _flush(self) -> None:
        if entry := self._latest:
            cue = entry.decision
            self._latest = None
            flags = bool(cue.follows), bool(entry.overruled)
            self._database.execute(
                """INSERT INTO decisions VALUES (?1, ?2, ?3, ?4, ?5, NULL)
                   ON CONFLICT (first) DO UPDATE SET id = ?2, entry = ?5""",
                (cue.first, cue.id, *flags, msgspec.msgpack.encode(entry)),
            )
