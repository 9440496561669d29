"""Each subject gets a durable consumer of the stream, and a thread that reads it."""

import contextlib
import hashlib
import itertools
import socket
from collections.abc import Iterator
from pathlib import Path

from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.nats.reader import StreamReader
from bardo_daemon.sources.nats.refused_messages import RefusedMessages
from bardo_daemon.sources.nats.stream_position import StreamPosition
from bardo_daemon.sources.sender import ThrottledLogger, in_own_loop
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Home
from bardo_proto.transport.nats.address import NatsAddress
from bardo_proto.transport.nats.connection import Dialler
from bardo_proto.transport.nats.credentials import NatsFiles
from bardo_proto.transport.nats.subjects import EVERYTHING, PREFIX, overlap


@contextlib.contextmanager
def attach(
    context: FeatureContext, url: str, subjects: tuple[str, ...], files: list[Path | None]
) -> Iterator[None]:
    address, access, filters = checked(url, subjects, files)
    cursors = context.ingest.recorder.archive.log.cursors("nats")
    aside = RefusedMessages(context.home.path / "set-aside.jsonl", ThrottledLogger(context.logger))
    with contextlib.ExitStack() as stack:
        # One consumer each, since a server before 2.10 allows a consumer only one filter.
        for subject in filters:
            logger = ThrottledLogger(context.logger.bind(nats=str(address), subject=subject))
            place = StreamPosition(subject, cursors, logger)
            reader = StreamReader(
                context.home.address, place, aside, logger, context.ingest.catching_up
            )
            stack.callback(reader.close)
            name = _consumer_name(context.home, subject)
            dialler = Dialler(address, access, f"bardo daemon {name}")
            stack.enter_context(in_own_loop(reader.keep_reading(dialler, name)))
        yield


def checked(
    url: str, subjects: tuple[str, ...], files: list[Path | None]
) -> tuple[NatsAddress, NatsFiles, tuple[str, ...]]:
    address = NatsAddress.parse(url)
    access = NatsFiles(*files).or_from_environment()
    Dialler(address, access, "").check()
    if address.group and subjects:
        raise BardoError("give a group in the NATS address, or --nats-subject, but not both")
    filters = subjects or (f"{PREFIX}{address.group}.>" if address.group else EVERYTHING,)
    for one, other in itertools.combinations(filters, 2):
        if overlap(one, other):
            raise BardoError(f"the subjects {one} and {other} overlap: each event is read once")
    return address, access, filters


def _consumer_name(home: Home, subject: str) -> str:
    """Name a consumer for this very log, so that no copy of it or standby takes its messages."""
    host = socket.gethostname()
    digest = hashlib.sha256(ascii((host, home.log, home.log.stat().st_ino, subject)).encode())
    plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in host[:12])
    return f"bardo-{plain}-{digest.hexdigest()[:12]}"
