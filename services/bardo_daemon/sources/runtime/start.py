"""Each runtime gets a session, which is dialled again whenever it ends."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path

from bardo_daemon.server.config import GOLEM
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.runtime.dialler import Sleep, keep_dialling
from bardo_daemon.sources.runtime.endpoint import Endpoint
from bardo_daemon.sources.runtime.session import Session
from bardo_daemon.sources.runtime.token import RuntimeAccess
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger, in_own_loop


@contextlib.contextmanager
def attach(
    context: FeatureContext,
    urls: tuple[str, ...],
    token_file: Path | None,
    sleep: Sleep = asyncio.sleep,
) -> Iterator[None]:
    endpoints = [Endpoint.parse(url) for url in dict.fromkeys(urls)]
    accesses = [RuntimeAccess(endpoint, token_file) for endpoint in endpoints]
    names = [endpoint.name for endpoint in endpoints]
    with contextlib.ExitStack() as stack:
        for index, (endpoint, access) in enumerate(zip(endpoints, accesses, strict=True)):
            # URLs that differ only in what is secret still need a cursor each.
            twins = names[:index].count(endpoint.name)
            name = f"{endpoint.name}#{twins + 1}" if twins else endpoint.name
            cursor = context.ingest.recorder.archive.log.cursor("runtime", name)
            sender = SourceSender(context.home.address, "runtime", name)
            logger = ThrottledLogger(context.logger.bind(url=name))
            session = Session(endpoint, access, cursor, context.config[GOLEM], sender, logger)
            stack.callback(sender.close)
            stack.enter_context(in_own_loop(keep_dialling(session, sleep)))
        yield
