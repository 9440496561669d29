"""`--follow FILE`: events from a file that grows and is rotated."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from threading import Event

from bardo_daemon.parts import Parts
from bardo_daemon.sources.follow.follower import Follower
from bardo_daemon.sources.follow.tail import Tail
from bardo_daemon.sources.relay import Bulletin, Relay, in_thread
from bardo_daemon.store.database import is_database
from bardo_proto.errors import BardoError
from bardo_proto.text import safe_text

_POLL_S = 0.05


@contextlib.contextmanager
def attach(parts: Parts) -> Iterator[None]:
    # A link is not resolved, since rotation may point it elsewhere.
    paths = dict.fromkeys(
        path.expanduser().parent.resolve() / path.name for path in parts.config.follow
    )
    for path in paths:
        check_followable(path)
    with contextlib.ExitStack() as stack:
        for path in paths:
            name, stopping = safe_text(str(path)), Event()
            news = Bulletin(parts.logger.bind(file=name))
            cursor = parts.ingest.recorder.archive.log.cursor("file", name)
            relay = Relay(parts.home.address, "file", name)
            follower = Follower(path, cursor, news)
            work = partial(_follow, follower, relay, parts.config.golem, news, stopping)
            stack.enter_context(in_thread(work, stopping.set))
        yield


def check_followable(path: Path) -> None:
    try:
        Tail(path).close()
    except FileNotFoundError:
        return
    except OSError as error:
        raise BardoError(f"cannot follow {path}: {error.strerror}") from None
    if is_database(path):
        raise BardoError(f"cannot follow {path}: it is a database, not a file of events")


def _follow(
    follower: Follower, relay: Relay, golem: str | None, news: Bulletin, stopping: Event
) -> None:
    with contextlib.closing(follower), contextlib.closing(relay):
        while not stopping.wait(0 if follower.is_behind else _POLL_S):
            try:
                for raw, tag in follower.poll():
                    while not relay.offer(raw, tag, golem, _POLL_S):
                        if stopping.is_set():
                            return
            except Exception as error:
                news.tell("state", "warning", "cannot read the file", cause=str(error))
                stopping.wait(1)
