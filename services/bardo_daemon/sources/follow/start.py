"""Each followed file gets a thread, which resumes where the log left off."""

import contextlib
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from threading import Event

import msgspec

from bardo_daemon.files.transcript_files import heading_of
from bardo_daemon.server.config import GOLEM
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.follow.follower import FileFollower
from bardo_daemon.sources.follow.tail import FilePlace, Tail
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger, in_thread
from bardo_daemon.store.database import is_database
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_text

_POLL_S = 0.05


@contextlib.contextmanager
def attach(context: FeatureContext, files: tuple[Path, ...]) -> Iterator[None]:
    # No link is resolved, since it may be pointed elsewhere.
    given = (path.expanduser().absolute() for path in files)
    paths = {_in_its_folder(path): path for path in given}.values()
    cursors = context.ingest.recorder.archive.log.cursors("file")
    for path in paths:
        check_followable(path)
    with contextlib.ExitStack() as stack:
        for path in paths:
            name = safe_text(str(path))
            stopping = Event()
            logger = ThrottledLogger(context.logger.bind(file=name))
            cursor = _latest_cursor(path, cursors)
            sender = SourceSender(context.home.address, "file", name)
            follower = FileFollower(path, cursor, logger)
            work = partial(_follow, follower, sender, context.config[GOLEM], logger, stopping)
            stack.enter_context(in_thread(work, stopping.set))
        yield


def _in_its_folder(path: Path) -> Path:
    return Path(os.path.realpath(path.parent), path.name)


def _latest_cursor(path: Path, cursors: dict[str, str]) -> str | None:
    """Find where we were in the file, under whichever spelling of its name."""

    def progress(cursor: str) -> tuple[float, int, int]:
        with contextlib.suppress(msgspec.DecodeError, IndexError):
            place = msgspec.json.decode(cursor, type=list[FilePlace])[-1]
            return place.modified, place.offset, place.skip
        return 0.0, 0, 0

    ours = {safe_text(str(path)), safe_text(str(_in_its_folder(path)))}
    found = (c for name, c in cursors.items() if ours & {name, str(_in_its_folder(Path(name)))})
    return max(found, key=progress, default=None)


def check_followable(path: Path) -> None:
    try:
        Tail(path).close()
    except FileNotFoundError:
        return
    except OSError as error:
        raise BardoError(f"cannot follow {path}: {error.strerror}") from None
    if is_database(path):
        raise BardoError(f"cannot follow {path}: it is a database, not a file of events")
    if heading_of(path):
        raise BardoError(
            f"cannot follow {path}: it is a coding agent's transcript, so use --agents"
        )


def _follow(
    follower: FileFollower,
    sender: SourceSender,
    golem: str | None,
    logger: ThrottledLogger,
    stopping: Event,
) -> None:
    with contextlib.closing(follower), contextlib.closing(sender):
        while not stopping.wait(0 if follower.is_behind else _POLL_S):
            try:
                for raw, tag in follower.poll():
                    while not sender.offer(raw, tag, golem, _POLL_S):
                        if stopping.is_set():
                            return
            except Exception as error:
                logger.tell("state", "warning", "cannot read the file", cause=str(error))
                stopping.wait(1)
