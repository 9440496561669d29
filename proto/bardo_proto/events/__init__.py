"""Typed events in every spelling, and the decoder that recognises them by shape."""

from bardo_proto.events.base import Event, Spelled, Unknown
from bardo_proto.events.decode import Decoded, decode
from bardo_proto.events.parse import MAX_DEPTH, MAX_EVENT_BYTES

__all__ = ["MAX_DEPTH", "MAX_EVENT_BYTES", "Decoded", "Event", "Spelled", "Unknown", "decode"]
