"""The fold keeps the runs that the body may show. The rest are only in the log's tables."""

from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from bardo_proto.model.runs import Run

MOST_RUNS = 32
# A call that is open may well be silent for longer than an agent usually is.
_OPEN_CALL_PATIENCE = 3
# A question that has gone unanswered for this long no longer comes before newer runs.
_WAITING_FIRST_S = 3600.0
_NEED = {"waiting": 3, "stuck": 2, "working": 1}


class RunState(Struct, omit_defaults=True):
    """This holds a Golem's latest runs, oldest first."""

    runs: list[Run] = field(default_factory=list)
    # This names the event whose appraisal has just been folded.
    appraised: str | None = None
    # These are the latest budgets: each one's name, tokens and dollars.
    spent: list[tuple[str, int, float]] = field(default_factory=list)

    def get(self, id: str) -> Run | None:
        return next((run for run in reversed(self.runs) if run.id == id), None)


def is_lost(run: Run, time: float, silence_s: float) -> bool:
    patience = _OPEN_CALL_PATIENCE if run.open else 1
    return not run.is_at_rest and time - run.heard_at > silence_s * patience


def run_at(run: Run, time: float, silence_s: float) -> Run:
    """Give the run as it stands at a later time, when it may have been lost."""
    if not is_lost(run, time, silence_s):
        return run
    doing = f" during {run.open[-1].text}" if run.open else ""
    return replace(run, status="lost", why=f"It fell silent{doing}, with no ending.")


def shown_run(runs: Iterable[Run], time: float, silence_s: float) -> Run | None:
    """Choose the open run that most needs a person, or else the latest."""

    def need(run: Run) -> int:
        is_stale = run.status == "waiting" and time - run.heard_at > _WAITING_FIRST_S
        return 0 if is_stale or is_lost(run, time, silence_s) else _NEED.get(run.status, 0)

    chosen = max(reversed([*runs]), key=need, default=None)
    return chosen and run_at(chosen, time, silence_s)
