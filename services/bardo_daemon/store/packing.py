"""A state as bytes, for checkpoints and copies. Unlike a base state, this form need not last."""

import msgspec

from bardo_daemon.core.state import GolemState

pack_state = msgspec.msgpack.Encoder().encode
read_state = msgspec.msgpack.Decoder(GolemState).decode


def copy_of(state: GolemState) -> GolemState:
    return read_state(pack_state(state))
