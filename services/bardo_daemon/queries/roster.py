"""The roster is read a page at a time, so its cost does not grow with the log.

The few rows whose place depends on the time are ranked here, and the table sorts the rest.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.run_state import run_at
from bardo_daemon.store.golem_summary import HeadSummary, summary_of
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.run_tables import context_share, read_run, words_of
from bardo_proto import wire
from bardo_proto.model.roster import NEEDY, Need, OwnFeelings, RosterKey, RosterRow, SlowCall
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import Emotion

# Trouble comes first only if it was heard within this long of the latest run.
PRESSING_S = 86_400.0
_JUST_FAILED_S = 3600.0
_MOST_OWN_ROWS = 1000
_MOST_ROWS = 200
_MOST_NEEDS = 16
_MOST_WORDS = 16
_RANKS = {"waiting": 0.0, "stuck": 1.0, "failed": 2.0, "lost": 3.0, "working": 4.0}
_ENDED_STUCK = 2.5
_AT_REST = 5.0
_NO_PROJECT = "\U0010ffff"
_VALUES = {"cost": "usd", "context": "context", "slowest": "slowest_s"}
_COLUMNS = "name, run, first, slowest, slowest_s FROM runs JOIN golems ON golems.id = golem"
_IS_PRESSING = "sign IN ('waiting', 'stuck', 'failed', 'working') AND heard_at >= :pressing"
_WORDS = """lower(name) || ' ' || words || ' '
    || iif(ended IS NULL AND sign IN ('working', 'stuck'), 'lost', sign)"""


class _Ranked(NamedTuple):
    row: RosterRow
    rank: float
    first: int
    words: str


class RosterReader:
    """The reader lists a log's runs as they stand at one time, or as they stood."""

    def __init__(
        self, archive: Archive, silence_s: float, now: Callable[[str], float], at: float | None
    ) -> None:
        """`now` gives each Golem's present, which `at` replaces."""
        self._archive = archive
        self._execute = archive.log.database.execute
        self._silence_s = silence_s
        self._now = now if at is None else lambda _: at
        self._at = math.inf if at is None else at
        newest = self._execute(
            "SELECT heard_at FROM runs WHERE -heard_at >= ? ORDER BY -heard_at LIMIT 1", [-self._at]
        ).fetchone()
        self._names = {"at": self._at, "pressing": (newest[0] if newest else 0.0) - PRESSING_S}

    def page(self, query: wire.GetRoster) -> Job[wire.Roster]:
        ranked = [*self._pressing()]
        for more in (self._as_they_stood(), self._own_rows()):
            for one in more:
                ranked.append(one)
                yield None
        words = query.words.lower().split()[:_MOST_WORDS]
        matching = (one for one in ranked if all(word in one.words for word in words))
        rows = [replace(one.row, key=_key_of(one, query)) for one in matching]
        limit = min(max(query.limit, 1), _MOST_ROWS)
        around = query.around or ("", -math.inf, 0.0, 0)
        before = [row for row in rows if row.key < around]
        after = [row for row in rows if row.key >= around]
        if query.around:
            before += self._rest(query, words, around, "<", limit + 1)
        after += self._rest(query, words, around, ">=", limit + 1)
        before.sort(key=lambda row: row.key)
        after.sort(key=lambda row: row.key)
        counting = "SELECT count(*) FROM runs" + " WHERE started <= :at" * (self._at < math.inf)
        [(runs,)] = self._execute(counting, self._names)
        needing = sum(one.row.needs_person for one in ranked)
        more_rows = len(before) > limit, len(after) > limit
        return wire.Roster([*before[-limit:], *after[:limit]], *more_rows, runs, needing)

    def news(self) -> tuple[dict[str, int], tuple[Need, ...]]:
        """Count the runs that are open or have just failed, and name those that need a person."""
        statuses = Counter[str]()
        needs = []
        for one in sorted(self._pressing(), key=lambda one: (one.rank, -one.row.heard_at)):
            row, run = one.row, cast(Run, one.row.run)
            is_over = run.ended is not None or run.status == "lost"
            if row.now - row.heard_at < (_JUST_FAILED_S if is_over else PRESSING_S):
                statuses[run.status] += 1
                if row.needs_person:
                    needs.append(Need(row.golem, run.id, run.sign, run.why, run.heard_at))
        return dict(statuses), tuple(needs[:_MOST_NEEDS])

    def _ranked(self, columns: Any, run: Run | None = None) -> _Ranked:
        golem, packed, first, slowest, slowest_s = columns
        now = self._now(golem)
        slow = SlowCall(slowest, slowest_s) if slowest and run is None else None
        run = run_at(run or read_run(packed), now, self._silence_s)
        is_recent = run.heard_at >= self._names["pressing"]
        rank = _RANKS.get(run.sign, _AT_REST) if run.sign == run.status else _ENDED_STUCK
        rank = rank if is_recent else _AT_REST
        needs_person = is_recent and run.sign in NEEDY
        row = RosterRow(("", 0.0, 0.0, 0), golem, run.heard_at, now, needs_person, run, slow)
        return _Ranked(row, rank, first, f"{golem.lower()} {words_of(run)} {run.sign}")

    def _pressing(self) -> Iterator[_Ranked]:
        found = self._execute(
            f"""SELECT {_COLUMNS}
                WHERE {_IS_PRESSING} AND heard_at <= :at""",
            self._names,
        ).fetchall()
        return map(self._ranked, found)

    def _as_they_stood(self) -> Iterator[_Ranked]:
        """Fold again the runs that were under way then, and have been heard since."""
        found = self._execute(
            f"SELECT {_COLUMNS} WHERE -heard_at < -:at AND started <= :at ORDER BY name",
            self._names,
        ).fetchall()
        for columns in found:
            golem, id = columns[0], read_run(columns[1]).id
            if self._at >= self._archive.start(golem) and (
                run := self._archive.state_as_of(golem, self._at).work.get(id)
            ):
                yield self._ranked(columns, run)

    def _own_rows(self) -> Iterator[_Ranked]:
        archive = self._archive
        awake = archive.heads.awake
        summaries = {name: summary_of(one) for name, one in awake.items() if one.has_own_row}
        saved = archive.log.summaries_with_own_rows(_MOST_OWN_ROWS)
        summaries |= {one.golem: one for one in saved if one.golem not in awake}
        for golem, summary in summaries.items():
            if summary.vitals.time <= self._at:
                yield self._own_row(summary)
            elif archive.start(golem) <= self._at:
                yield self._own_row(summary_of(archive.state_as_of(golem, self._at)))

    def _own_row(self, summary: HeadSummary) -> _Ranked:
        vitals = summary.vitals
        now = self._now(summary.golem)
        is_quiet = now - summary.heard_at > self._silence_s and not vitals.is_at_rest
        silent = is_quiet and vitals.life != "dead"
        face = cast(Emotion | None, summary.face)
        feelings = OwnFeelings(
            vitals.life, vitals.phase, vitals.levels.get("vitality"), face, silent
        )
        is_failing = vitals.life == "dying" or vitals.phase in ("declining", "terminal")
        like = "lost" if silent else "stuck" if is_failing else "working"
        like = "failed" if vitals.life == "dead" else like
        # A death that has left an heir is the usual course of things.
        is_settled = now - summary.heard_at >= PRESSING_S or (like == "failed" and summary.has_heir)
        rank = _AT_REST if is_settled else _RANKS[like]
        place = ("", 0.0, 0.0, 0), summary.golem, summary.heard_at, now
        row = RosterRow(*place, rank < _RANKS["lost"], feelings=feelings)
        words = [summary.golem, vitals.life, vitals.phase, face, "silent" * silent]
        return _Ranked(row, rank, summary.position, " ".join(filter(None, words)).lower())

    def _rest(
        self, query: wire.GetRoster, words: list[str], around: RosterKey, order: str, limit: int
    ) -> list[RosterRow]:
        """Give the rows on one side of a key whose place the table knows."""
        group = "coalesce(project, :no_project)" if query.by_project else None
        value = f"-coalesce({_VALUES[query.sort]}, -1)" if query.sort in _VALUES else None
        fixed = _AT_REST if query.sort == "need" else 0.0
        holds = [f"NOT ({_IS_PRESSING})"]
        # SQLite seeks by only one lower bound, so there must not be two.
        youngest = "-:at"
        holds += [f"instr({_WORDS}, :word{n})" for n in range(len(words))]
        key = f"({group or ':none'}, {value or ':fixed'}, -heard_at, -first)"
        holds.append(f"{key} {order} (:group, :value, :age, :first)")
        if not (group or value):  # this lets the index be sought, and not scanned
            if around[:2] != ("", fixed):
                if (around[:2] < ("", fixed)) == (order == "<"):
                    return []
            elif order == "<":
                holds.append("-heard_at <= :age")
            else:
                youngest = "max(-:at, :age)"
        holds.append(f"-heard_at >= {youngest}")
        way = " DESC" * (order == "<")
        sorting = ", ".join(one + way for one in (group, value, "-heard_at", "-first") if one)
        names: dict[str, object] = {"no_project": _NO_PROJECT, "none": "", "fixed": fixed}
        names |= dict(zip(("group", "value", "age", "first"), around, strict=True))
        names |= {f"word{n}": word for n, word in enumerate(words)} | self._names
        found = self._execute(
            f"SELECT {_COLUMNS} WHERE {' AND '.join(holds)} ORDER BY {sorting} LIMIT {limit}", names
        ).fetchall()
        return [replace(one.row, key=_key_of(one, query)) for one in map(self._ranked, found)]


def _key_of(ranked: _Ranked, query: wire.GetRoster) -> RosterKey:
    row = ranked.row
    run = row.run
    figures = {
        "cost": run.cost_usd if run else None,
        "context": context_share(run) if run else None,
        "slowest": row.slowest.seconds if row.slowest else None,
    }
    value = ranked.rank if query.sort == "need" else 0.0
    if query.sort in figures:
        value = 1.0 if (figure := figures[query.sort]) is None else -figure
    project = run.project if run and run.project is not None else _NO_PROJECT
    return project if query.by_project else "", value, -row.heard_at, -ranked.first
