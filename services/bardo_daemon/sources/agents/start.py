"""One thread serves all coding agents. It loads their translators only once there is a need."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.agents.follow_request import POLL_S, requested_folders
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger, in_thread

if TYPE_CHECKING:
    from bardo_daemon.sources.agents.follower import AgentFollower


@contextlib.contextmanager
def attach(context: FeatureContext, own_folders: tuple[Path, ...]) -> Iterator[None]:
    home = context.home
    cursors = context.ingest.recorder.archive.log.cursors("trace")
    stopping = Event()
    news = Event()

    def begin(stack: contextlib.ExitStack) -> "AgentFollower":
        from bardo_daemon.sources.agents.follower import AgentFollower

        sender = stack.enter_context(
            contextlib.closing(SourceSender(home.address, "trace", "agents"))
        )
        logger = ThrottledLogger(context.logger)
        follower = AgentFollower(home.hooks, cursors, context.config.traces, sender, logger, news)
        return stack.enter_context(contextlib.closing(follower))

    def work() -> None:
        with contextlib.ExitStack() as stack:
            follower = None
            while not stopping.is_set():
                news.clear()
                folders = (*own_folders, *(requested_folders(home) or ()))
                wait_s = POLL_S
                try:
                    if follower or folders or home.hooks.exists():
                        follower = follower or begin(stack)
                        wait_s = follower.step(folders, time.time())
                except Exception:
                    report_fault("following coding agents")
                    stopping.wait(1)
                news.wait(wait_s)

    def stop() -> None:
        stopping.set()
        news.set()

    with in_thread(work, stop):
        yield
