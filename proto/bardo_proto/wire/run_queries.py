"""These queries ask after runs: the lists of runs and calls, the roster and transcripts."""

from typing import Literal

from bardo_proto.model.roster import RosterKey, RosterRow, RosterSort, SlowCall
from bardo_proto.model.runs import Call, ListedRun, Run
from bardo_proto.model.transcript import Step, StepKey
from bardo_proto.wire.base import Query, Reply


class GetRuns(Query, tag="get_runs"):
    """This asks for a page of runs, newest first."""

    golem: str | None = None
    # Only runs that were heard at this time or later are listed.
    since: float | None = None
    # This is the `next` of the page before.
    after: tuple[float, int] | None = None
    # Runs that have ended are left out.
    open_only: bool = False


class Runs(Reply, tag="runs"):
    """This holds a page of runs, and where the next page begins."""

    runs: list[ListedRun]
    next: tuple[float, int] | None


class GetCalls(Query, tag="get_calls"):
    """This asks for a page of one run's calls, oldest first."""

    golem: str
    run: str
    after: tuple[float, int] | None = None


class Calls(Reply, tag="calls"):
    """This holds a page of calls, and where the next page begins."""

    calls: list[Call]
    next: tuple[float, int] | None


class GetRoster(Query, tag="get_roster"):
    """This asks for up to `limit` rows on each side of `around`, or for the first."""

    # The rows are as they stood then. None is the present, or the end of a recording.
    at: float | None = None
    sort: RosterSort = "need"
    by_project: bool = False
    # A row must hold each of these words, in any case.
    words: str = ""
    around: RosterKey | None = None
    limit: int = 60


class Roster(Reply, tag="roster"):
    """This holds rows in order. Its counts are of all rows, whatever was filtered."""

    rows: list[RosterRow]
    more_before: bool
    more_after: bool
    runs: int
    needing: int


class GetTranscript(Query, tag="get_transcript"):
    """This asks for up to `limit` steps on each side of `around`, or for the last."""

    golem: str
    run: str
    # The run is as it stood at this position.
    through: int | None = None
    around: StepKey | None = None
    limit: int = 40
    # Only the steps after `around` are given, or the first.
    onward: bool = False
    # A screen needs only the start of a result, and a digest only the paths that were edited.
    text: Literal["none", "start", "whole"] = "start"
    # This step is whole in any case.
    unfolded: StepKey | None = None


class Transcript(Reply, tag="transcript"):
    """This holds steps, oldest first. It has no run where that had not begun."""

    golem: str
    run: Run | None
    steps: list[Step]
    more_before: bool = False
    more_after: bool = False
    slowest: SlowCall | None = None


class FindStep(Query, tag="find_step"):
    """This asks for the next step of a kind, going once round the run."""

    golem: str
    run: str
    what: Literal["failure", "spell", "slowest"]
    beyond: StepKey | None = None
    backward: bool = False
    through: int | None = None


class FoundStep(Reply, tag="found_step"):
    """This names the step that was found, if any was."""

    key: StepKey | None
