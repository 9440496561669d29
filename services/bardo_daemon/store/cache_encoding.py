"""What the caches hold, as bytes. Unlike a base state, this form need not last."""

from collections.abc import Callable
from typing import Any

import msgspec

from bardo_daemon.golem.state import GolemState

pack_state = msgspec.msgpack.Encoder().encode
read_state = msgspec.msgpack.Decoder(GolemState).decode


class DamagedCache(Exception):
    """A cue or a strip cannot be read. Rebuilding the caches mends that."""


def cache_reader(kind: Any) -> Callable[[bytes], Any]:
    decode = msgspec.msgpack.Decoder(kind).decode

    def read(packed: bytes) -> Any:
        try:
            return decode(packed)
        except (msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
            raise DamagedCache(str(error)) from None

    return read


def copy_of(state: GolemState) -> GolemState:
    return read_state(pack_state(state))
