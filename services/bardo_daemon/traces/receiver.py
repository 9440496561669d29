"""`--otlp ADDR`: traces from any exporter."""

import contextlib
import importlib
from collections.abc import Iterator
from functools import partial

from bardo_daemon.parts import Parts
from bardo_daemon.sources.relay import Bulletin
from bardo_daemon.traces.access import address_of, is_loopback, token_for
from bardo_daemon.traces.intake import Intake
from bardo_daemon.traces.listener import Listener
from bardo_proto.errors import BardoError


@contextlib.contextmanager
def attach(parts: Parts) -> Iterator[None]:
    config, home, news = parts.config, parts.home, Bulletin(parts.logger)
    address = address_of(config.otlp or "")
    token = token_for(address, config.otlp_token_file)
    # Now, so that the first spans do not wait for it.
    importlib.import_module("bardo_daemon.traces.connection")

    def warn(cause: str) -> None:
        news.tell("otlp", "warning", "traces turned away", cause=cause)

    open_intake = partial(Intake, home.address, home.log, config.traces, config.golem)
    try:
        listener = Listener(address, open_intake, token, warn)
    except OSError as error:
        raise BardoError(f"cannot receive traces at {config.otlp}: {error.strerror}") from None
    with listener, listener.serving():
        parts.logger.info("receiving traces", host=address.host, port=address.port)
        if not is_loopback(address):
            parts.logger.warning("traces and their token come unencrypted", host=address.host)
        yield
