"""Opening a LOG: one of our own recordings as it is, or anything else through a scratch log."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bardo_daemon.files.format_dispatch import Idle, SpanRecord
from bardo_daemon.files.importing import FileImporter
from bardo_daemon.files.inputs import Input, names_of, nothing_usable_in, open_inputs, put_in_order
from bardo_daemon.files.merging import merged
from bardo_daemon.files.skip_reports import SkipReports
from bardo_daemon.files.span_and_transcript_translation import Translation
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.runs.appraiser import Appraiser
from bardo_daemon.store import database
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.log_reader import Log
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_text
from bardo_proto.wire import DEFAULT_GOLEM

# Golems leave memory only at a commit.
_LONGEST_COMMIT_S = 1.0


class Recording:
    """A recording opens files as one archive, and never changes them.

    Unnamed events are `golem`'s. If it `needs_body`, some event must be understood.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        golem: str | None,
        warn: Callable[[str], None],
        translation: Translation | None = None,
        needs_body: bool = True,
    ):
        self._needs_body = needs_body
        self._warn = warn
        self._inputs = inputs = open_inputs(paths, translation)
        if not any(given.is_pipe or given.size for given in inputs):
            raise BardoError(nothing_usable_in(inputs))
        self._reports = SkipReports(inputs, warn)
        # The file, where the recording is exactly one.
        self.path = inputs[0].path if len(inputs) == 1 else None
        ready = _ready_log(inputs[0]) if self.path else None
        # Whether all is in the archive.
        self.done = ready is not None
        if ready:
            self.archive = Archive(ready)
        else:
            log = Log(database.open_scratch(), names_of(inputs))
            self._recorder = Recorder(
                log, appraiser=Appraiser(translation.settings) if translation else None
            )
            self._steps = self._take_all(golem or DEFAULT_GOLEM, warn)
            self.archive = self._recorder.archive

    @property
    def files(self) -> list[str]:
        """Give the paths by which it can be opened again, if all its inputs have one."""
        paths = [str(given.path.absolute()) if given.path else "" for given in self._inputs]
        return paths if all(path and path == safe_text(path) for path in paths) else []

    @property
    def share(self) -> float | None:
        """This is how much of the input has been read, where its size is known."""
        if any(given.is_pipe for given in self._inputs):
            return None
        read = sum(given.share * given.size for given in self._inputs)
        return 1.0 if self.done else read / sum(given.size for given in self._inputs)

    def index(self, for_s: float) -> bool:
        """Take more in, for about this long at most. Give True if more could be taken at once."""
        if self.done:
            return False
        deadline = time.monotonic() + for_s
        more = True
        failure: Exception | None = None
        while more and not self.done:
            with self._recorder.transaction():
                try:
                    more = self._take_until(min(deadline, time.monotonic() + _LONGEST_COMMIT_S))
                except (BardoError, OSError) as error:  # what came before it is kept
                    self.done = True
                    failure = error
            if time.monotonic() >= deadline:
                break
        if self.done:
            self._reports.finish()
        if failure:
            raise failure
        return more

    def close(self) -> None:
        self._reports.finish()
        for given in self._inputs:
            given.close()
        self.done = True
        self.archive.log.database.close()

    def _take_until(self, deadline: float) -> bool:
        position = self._recorder.position
        for idle in self._steps:
            left_s = deadline - time.monotonic()
            if left_s <= 0 or (idle and self._recorder.position > position):
                return idle is None
            if idle:
                idle.wait(left_s)
        self.done = True
        if not self.archive.heads:
            raise BardoError(nothing_usable_in(self._inputs))
        if words := self._reports.nothing_understood:
            if self._needs_body:
                raise BardoError(words)
            self._warn(words)
        return False

    def _take_all(self, golem: str, warn: Callable[[str], None]) -> Iterator[Idle | None]:
        for _, found in put_in_order(self._inputs, warn):
            yield found if isinstance(found, Idle) else None
        latest = next((i.first_time for i in self._inputs if i.first_time is not None), None)
        imports: dict[Input, FileImporter] = {}
        for given, (line, found) in merged(self._inputs):
            if given not in imports:
                imports[given] = FileImporter(self._recorder, given, self._reports, golem, latest)
            if isinstance(found, Idle):
                imports[given].note_waiting()
                yield found
                continue
            if found is not None and not isinstance(found, SpanRecord):
                imports[given].take(line, found)
                latest = imports[given].time
            yield None


def _ready_log(given: Input) -> Log | None:
    """Give a Bardo log that can be used where it lies."""
    if given.path is None or not database.is_database(given.path):
        return None
    log = Log(database.open_for_reading(given.path), given.name)
    if log.has_current_cache():
        return log
    log.database.close()
    return None
