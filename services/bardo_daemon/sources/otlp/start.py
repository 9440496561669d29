"""The daemon binds the receiver's port, and starts its process."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from bardo_daemon.server.config import GOLEM
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.sources.otlp.address_and_token import address_of, is_loopback, token_for
from bardo_daemon.sources.otlp.listener import Listener, ReceiverSettings
from bardo_daemon.sources.sender import ThrottledLogger
from bardo_proto.errors import BardoError


@contextlib.contextmanager
def attach(context: FeatureContext, written: str, token_file: Path | None) -> Iterator[None]:
    config = context.config
    home = context.home
    logger = ThrottledLogger(context.logger)
    address = address_of(written)
    token = token_for(address, token_file)
    orders = ReceiverSettings(
        home.address, home.log, config.traces, config[GOLEM], token, token is None
    )

    def warn(cause: str) -> None:
        logger.tell("otlp", "warning", "traces turned away", cause=cause)

    try:
        listener = Listener(address, lambda: orders, warn)
    except OSError as error:
        raise BardoError(f"cannot receive traces at {written}: {error.strerror}") from None
    with listener.serving(is_lazy=False):
        context.logger.info("receiving traces", host=address.host, port=address.port)
        if not is_loopback(address):
            context.logger.warning("traces and their token come unencrypted", host=address.host)
        yield
