"""Dialling the runtime again and again."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from bardo_daemon.sources.runtime.session import Session
from bardo_proto.backoff import Backoff
from bardo_proto.errors import BardoError

Sleep = Callable[[float], Awaitable[None]]

_FIRST_WAIT_S = 1.0
_LONGEST_WAIT_S = 30.0


async def keep_dialling(session: Session, sleep: Sleep) -> None:
    if session.endpoint.is_sse:
        from bardo_daemon.sources.runtime.sse import listen
    else:
        from bardo_daemon.sources.runtime.websocket import listen

    releasing = asyncio.create_task(session.release_held())
    backoff = Backoff(_FIRST_WAIT_S, _LONGEST_WAIT_S)
    try:
        while True:
            _refresh_token(session)
            began = time.monotonic()
            before = session.last_sequence
            session.may_ask_again = True
            try:
                await listen(session)
                cause = "the runtime closed the connection"
            except Exception as error:
                cause = session.access.clean_message(_describe(error))
            session.logger.tell("state", "warning", "not connected", cause=cause)
            # A server that lets us in only to turn us away has not earned a quick return.
            if session.last_sequence != before or time.monotonic() - began > _LONGEST_WAIT_S:
                backoff.reset()
            await sleep(backoff.next_s())
    finally:
        releasing.cancel()


def _refresh_token(session: Session) -> None:
    try:
        session.access.refresh()
    except BardoError as error:
        session.logger.tell("token", "warning", "keeping the last token", cause=str(error))
    endpoint = session.endpoint
    if session.access.has_secret and not (endpoint.is_encrypted or endpoint.is_loopback):
        session.logger.tell("safety", "warning", "the token travels unencrypted: use wss or https")


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
