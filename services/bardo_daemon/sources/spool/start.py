"""The events that producers left in the home's spool while no daemon could take them."""

import contextlib
from collections.abc import Iterator
from threading import Event

from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.sender import ThrottledLogger, in_thread
from bardo_proto.errors import BardoError
from bardo_proto.transport.home import Address
from bardo_proto.transport.redelivery import Redelivery
from bardo_proto.transport.spool import Spool

_POLL_S = 0.25


@contextlib.contextmanager
def attach(context: FeatureContext) -> Iterator[None]:
    address = context.home.address
    catching_up = context.ingest.catching_up
    stopping = Event()
    logger = ThrottledLogger(context.logger)

    def deliver_from(spool: Spool) -> None:
        redelivery = Redelivery(address, spool, goes_on=lambda _: not stopping.is_set())
        redelivery.on_progress = lambda reached: catching_up.update(spool=reached)
        try:
            redelivery.deliver()
        except (OSError, BardoError) as error:
            logger.tell("spool", "warning", "cannot read the spool", cause=str(error))
        catching_up.pop("spool", None)

    def keep_delivering() -> None:
        spools = Spool(address.spool), Spool(Address(address.directory).spool)
        while not stopping.is_set():
            for spool in spools:
                deliver_from(spool)
            stopping.wait(_POLL_S)

    with in_thread(keep_delivering, stopping.set):
        yield
