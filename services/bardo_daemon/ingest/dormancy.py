"""Letting Golems that have ended or gone quiet leave memory, a few at a time."""

import contextlib
import sqlite3

from bardo_daemon.ingest.recorder import Recorder

# A Golem that has had no event, viewer or query for one whole period goes dormant.
PERIOD_S = 60.0
_AT_ONCE = 16
_BETWEEN_S = 0.02


class Dormancy:
    """This is a chore that puts unused Golems to rest."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._heads = recorder.archive.heads
        self._unused: list[str] = []

    def turn(self) -> float:
        """Do a chore's share of the work, and give the seconds until the next."""
        self._unused = self._unused or self._heads.take_unused()
        some = self._unused[:_AT_ONCE]
        self._unused = self._unused[_AT_ONCE:]
        self._rest([golem for golem in some if self._heads.is_unused(golem)])
        return _BETWEEN_S if self._unused else PERIOD_S

    def finish(self) -> None:
        """Save every head, so that whoever opens the log next has nothing to fold."""
        self._rest([*self._heads.unsaved])

    def _rest(self, golems: list[str]) -> None:
        if golems:
            with contextlib.suppress(sqlite3.Error):  # on a full disk they stay awake
                self._recorder.put_to_rest(golems)
