"""Recognise an event's spelling by its shape, and give what it means."""

import contextlib
from typing import Any, NamedTuple

from msgspec import Struct

from bardo_proto.errors import Refused
from bardo_proto.events.base import Count, Id, Loose, Spelled, Unknown
from bardo_proto.events.convert import build, clamp, needs_clamping
from bardo_proto.events.fast_decode import PlainReader
from bardo_proto.events.parse import parse
from bardo_proto.events.registry import FLAT, HOMONYMS, RUST, SERDE, squash
from bardo_proto.events.runtime_snapshot import GolemSnapshot, snapshot_in
from bardo_proto.events.timestamps import to_seconds
from bardo_proto.text import MAX_NAME_CHARS, golem_name

# A snapshot is known by its shape, whatever its type.
_BY_TYPE = {tag for tag, kind in FLAT.items() if kind is not GolemSnapshot}
_TAGS = {squash(tag): tag for tag in _BY_TYPE}
_VARIANTS: dict[str, type[Spelled]] = {squash(name): kind for name, kind in (RUST | SERDE).items()}
_PLAIN = PlainReader()
# Of the types that it has learnt, those with a field to clamp.
_RANGED: set[type] = set()


class Decoded(NamedTuple):
    event: Spelled
    time: float | None = None
    golem: str | None = None
    tick: int | None = None
    clamped: int = 0
    sequence: int | None = None


class Envelope(Struct):
    """What may stand around an event in any spelling."""

    timestamp: float | str | None = None
    tsMillis: float | str | None = None
    golem_id: Id = None
    tick: Count = None
    seq: Count = None
    sequence: Loose = None
    subsystem: Any = None
    payload: Any = None


def decode(raw: bytes) -> Decoded:
    """Raise Refused, with the cause, and nothing else."""
    if (event := _PLAIN.read(raw)) is None:
        return _by_shape(parse(raw))
    is_ranged = type(event) in _RANGED
    return _finish(event, event.timestamp, event.golem_id, event.tick, event.sequence, is_ranged)


def _by_shape(value: Any) -> Decoded:
    if isinstance(value, str) and squash(value) in _VARIANTS:
        return _finish(_variant(value), None, None, None, None)
    if not isinstance(value, dict):
        raise Refused("an event is a JSON object with a `type`")
    tag = value.get("type")
    if type(tag) is str and tag in _BY_TYPE:
        if needs_clamping(kind := FLAT[tag]):
            _RANGED.add(kind)
        _PLAIN.learn(kind)
        return _flat(tag, value)
    loose = {squash(key): item for key, item in value.items()}
    if "type" in loose:
        if not isinstance(tag := loose["type"], str) or not tag:
            raise Refused("`type` must be the event's name, as text")
        if known := _TAGS.get(squash(tag)):
            return _flat(known, value)
        # Under a type of its own, what only resembles a snapshot is kept like any unknown event.
        with contextlib.suppress(Refused):
            if fields := snapshot_in(loose, squash(tag)):
                return _snapshot(fields)
        return _enveloped(Unknown(tag), value)
    if fields := snapshot_in(loose, None):
        return _snapshot(fields)
    if "payload" in loose:
        return _enveloped(_variant(loose["payload"]), value)
    variants = [name for name in loose if name in _VARIANTS]
    if len(variants) == 1:
        return _enveloped(_variant({variants[0]: loose[variants[0]]}), value)
    raise Refused("an event needs a `type`, or a `payload`")


def _flat(tag: str, fields: dict[str, Any]) -> Decoded:
    kind = FLAT[tag]
    if (homonym := HOMONYMS.get(tag)) is not None:
        # One search of the joined keys settles the usual case.
        written = squash("\0" + "\0".join(fields) + "\0")
        if any(f"\0{squash(key)}\0" in written for key in homonym.telltales):
            kind = homonym
    try:
        event = build(fields, kind)
    except Refused as refusal:
        raise Refused(f"{tag}: {refusal}") from None
    sequence = fields.get("seq") if event.sequence is None else event.sequence
    return _finish(event, event.timestamp, event.golem_id, event.tick, sequence)


def _snapshot(fields: dict[str, Any]) -> Decoded:
    try:
        event = build(fields, GolemSnapshot)
    except Refused as refusal:
        raise Refused(f"snapshot: {refusal}") from None
    golem = event.golem_id
    tick = event.tick
    if golem is None and event.identity:
        golem = event.identity.golem_id
    if tick is None and event.heartbeat:
        tick = event.heartbeat.tick_number
    return _finish(event, event.timestamp, golem, tick, event.sequence)


def _variant(payload: Any) -> Spelled:
    """serde writes a variant as its name alone, or as an object with its name as the only key."""
    fields: Any = None
    if isinstance(payload, dict) and len(payload) == 1:
        [(payload, fields)] = payload.items()
    if not isinstance(payload, str):
        raise Refused("`payload` must have exactly one key, the event's name")
    kind = _VARIANTS.get(squash(payload))
    if kind is None:
        return Unknown(payload)
    if not isinstance(fields, dict | None):
        raise Refused(f"{payload}: its fields must be an object")
    try:
        return build(fields or {}, kind)
    except Refused as refusal:
        raise Refused(f"{payload}: {refusal}") from None


def _enveloped(event: Spelled, fields: dict[str, Any]) -> Decoded:
    if isinstance(event, Unknown):
        # In a type that we do not know, these names may mean something else.
        fields = {key: value for key, value in fields.items() if _fits_envelope(key, value)}
    around = build(fields, Envelope)
    stamp = around.timestamp if around.tsMillis is None else around.tsMillis
    sequence = around.sequence if around.seq is None else around.seq
    return _finish(event, stamp, around.golem_id, around.tick, sequence)


def _fits_envelope(key: str, value: Any) -> bool:
    try:
        around = build({key: value}, Envelope)
        for stamp in (around.timestamp, around.tsMillis):
            if stamp is not None:
                to_seconds(stamp)
    except Refused:
        return False
    return True


def _finish(
    event: Spelled,
    stamp: float | str | None,
    golem: Id,
    tick: Count,
    sequence: Loose,
    is_ranged: bool = True,
) -> Decoded:
    clamped = clamp(event) if is_ranged else 0
    time = None
    if stamp is not None and (time := to_seconds(stamp)) is None:
        clamped += 1
    if tick is not None and not 0 <= tick < 2**63:
        tick = min(max(tick, 0), 2**63 - 1)
        clamped = clamped + 1
    try:
        event = event.meaning()
    except ValueError as error:
        raise Refused(str(error)) from None
    if type(golem) is str and len(golem) <= MAX_NAME_CHARS and golem.isprintable():
        name = golem or None
    else:
        name = None if golem is None else golem_name(golem)
    if sequence is not None and not (type(sequence) is int and 0 <= sequence < 2**63):
        sequence = None
    # This takes half the time of a call.
    return tuple.__new__(Decoded, (event, time, name, tick, clamped, sequence))
