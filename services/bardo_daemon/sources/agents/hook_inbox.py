"""`bardo hook` leaves a small file for each payload, which is deleted once it is in the log."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from bardo_daemon.sources.sender import ThrottledLogger
from bardo_daemon.transcripts.hooks import Hook
from bardo_proto.errors import BardoError
from bardo_proto.transport import private_files


class HookInbox:
    """The inbox gives each hook once, oldest first."""

    def __init__(self, folder: Path, logger: ThrottledLogger) -> None:
        self._folder = folder
        self._logger = logger
        self.taken: set[str] = set()

    def arrivals(self) -> list[tuple[str, Hook]]:
        try:
            return sorted(self._unread(), key=lambda one: one[1].time)
        except FileNotFoundError:
            return []
        except (OSError, BardoError) as error:
            self._logger.tell("hooks", "warning", "cannot read the hooks", cause=str(error))
            return []

    def delete_taken(self) -> None:
        while self.taken:
            (self._folder / self.taken.pop()).unlink(missing_ok=True)

    def _unread(self) -> Iterator[tuple[str, Hook]]:
        hooks = (one for one in self._folder.iterdir() if one.suffix == ".hook")
        if found := [one for one in hooks if one.name not in self.taken]:
            private_files.check_directory(self._folder)
        for path in found:
            with contextlib.suppress(FileNotFoundError):
                try:
                    yield path.name, msgspec.json.decode(path.read_bytes(), type=Hook)
                    self.taken.add(path.name)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    self._logger.tell("hook", "warning", "a hook is damaged", cause=str(error))
                    path.unlink()
