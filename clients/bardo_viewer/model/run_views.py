"""These say where a viewer is in the roster, and in a transcript."""

from dataclasses import dataclass
from typing import NamedTuple

from bardo_proto import wire
from bardo_proto.model.roster import RosterKey, RosterRow, RosterSort
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.model.transcript import StepKey
from bardo_viewer.model.daemons import full_name


class RunName(NamedTuple):
    """This names a run or, with None, a Golem that has a row of its own."""

    golem: str
    run: str | None


class ListedRow(NamedTuple):
    """This is a row of the roster. With several daemons, its Golem is named in full."""

    name: RunName
    row: RosterRow


@dataclass(frozen=True, eq=False)
class RosterPage:
    """A page is the part of the roster that is in hand, from all daemons together."""

    rows: list[ListedRow]
    more_before: bool
    more_after: bool
    runs: int
    needing: int


@dataclass
class RosterView:
    """This is how the roster is sorted and filtered, and which row is selected."""

    sort: RosterSort = "need"
    by_project: bool = False
    words: str = ""
    # The cursor stays with its run as the order changes. None is the first row.
    cursor: RunName | None = None
    around: RosterKey | None = None

    def start_over(self) -> None:
        self.cursor = self.around = None

    def index_in(self, page: RosterPage) -> int:
        return next((at for at, one in enumerate(page.rows) if one.name == self.cursor), 0)

    def query(self, seen: Snapshot | None, typed: str | None, limit: int) -> wire.GetRoster:
        """A playback that has reached the end of its recording lists all of that."""
        playback = seen.playback if seen else None
        is_past = seen and playback and (playback.now is not None or seen.time < playback.end)
        words = self.words if typed is None else typed
        at = seen.time if seen and is_past else None
        return wire.GetRoster(at, self.sort, self.by_project, words, self.around, limit)


@dataclass
class TranscriptView:
    """This is the place in one run's transcript."""

    of: RunName | None = None
    # This is a step and one of its lines. None follows the newest.
    cursor: tuple[StepKey, int] | None = None
    unfolded: StepKey | None = None
    around: StepKey | None = None


def merged(rosters: dict[str, wire.Roster]) -> RosterPage:
    """Keep only the stretch for which every daemon's rows are in hand."""
    pages = [one for one in rosters.values() if one.rows]
    first = max((one.rows[0].key for one in pages if one.more_before), default=None)
    last = min((one.rows[-1].key for one in pages if one.more_after), default=None)
    rows = [
        ListedRow(RunName(full_name(row.golem, label) if label else row.golem, _id_of(row)), row)
        for label, roster in rosters.items()
        for row in roster.rows
        if (first is None or first <= row.key) and (last is None or row.key <= last)
    ]
    rows.sort(key=lambda one: one.row.key)
    counts = sum(one.runs for one in rosters.values()), sum(o.needing for o in rosters.values())
    return RosterPage(rows, first is not None, last is not None, *counts)


def _id_of(row: RosterRow) -> str | None:
    return row.run.id if row.run else None
