"""The marks of crossed rules, kept in a file so that a restart does not announce them again."""

import os
from pathlib import Path

import msgspec
from structlog.typing import FilteringBoundLogger

from bardo_daemon.alerts.crossings import Marks


class _Kept(msgspec.Struct):
    marks: list[tuple[str, str, float]]


class Ledger:
    """A failure here is logged and no more: an alert had better come twice than never."""

    def __init__(self, path: Path, logger: FilteringBoundLogger) -> None:
        self._path, self._logger = path, logger
        self._failing = False
        self.kept: Marks = {}
        try:
            found = msgspec.json.decode(path.read_bytes(), type=_Kept)
            self.kept = {(rule, golem): time for rule, golem, time in found.marks}
        except FileNotFoundError:
            pass
        except (OSError, ValueError, msgspec.DecodeError) as error:
            logger.warning("cannot read past alerts", file=str(path), cause=str(error))

    def keep(self, marks: Marks) -> None:
        if marks == self.kept:
            return
        draft = self._path.with_suffix(".new")
        try:
            with os.fdopen(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "wb") as f:
                f.write(msgspec.json.encode(_Kept([(*key, time) for key, time in marks.items()])))
                f.flush()
                os.fsync(f)
            draft.replace(self._path)
        except OSError as error:
            if not self._failing:
                self._logger.error("cannot save alerts", file=str(self._path), cause=str(error))
            self._failing = True
        else:
            self.kept, self._failing = marks, False
