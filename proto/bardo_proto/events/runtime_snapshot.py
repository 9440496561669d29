"""The GolemSnapshot with which the runtime opens a connection: the parts that a body shows."""

from typing import Any

from msgspec import Struct

from bardo_proto.events.base import Count, Event, Flag, Id, Number, Signed, Text, Unit

_NAMES = ("snapshot", "golemsnapshot", "golem.snapshot", "state.snapshot")
_WRAPPERS = ("data", "payload", "state", *_NAMES)


class SnapshotIdentity(Struct):
    golem_id: Id = None


class SnapshotHeartbeat(Struct):
    tier: Text = None
    tick_number: Count = None


class SnapshotVitality(Struct):
    economic: Unit | None = None
    epistemic: Unit | None = None
    # The runtime's own vitality events report this as the stochastic clock.
    age_factor: Unit | None = None
    stochastic: Unit | None = None
    composite: Unit | None = None
    phase: Text = None
    projected_life_hours: Number = None


class SnapshotPad(Struct):
    pleasure: Signed | None = None
    arousal: Signed | None = None
    dominance: Signed | None = None


class SnapshotMood(Struct):
    pad: SnapshotPad | None = None
    label: Text = None


class SnapshotEconomic(Struct):
    balance_usdc: Number = None


class SnapshotDeath(Struct):
    protocol_active: Flag = None
    cause: Text = None


class GolemSnapshot(Event, tag="golem.snapshot"):
    """Any part may be absent: what the runtime shows depends on the token."""

    identity: SnapshotIdentity | None = None
    heartbeat: SnapshotHeartbeat | None = None
    vitality: SnapshotVitality | None = None
    mood: SnapshotMood | None = None
    economic: SnapshotEconomic | None = None
    death: SnapshotDeath | None = None


def snapshot_in(frame: dict[str, Any], name: str | None) -> dict[str, Any] | None:
    """Give a snapshot's fields, alone or in a wrapper: the runtime's documents give it no frame.

    The frame's keys and its `name` are squashed. Under a strange name, it takes the whole shape.
    """
    for fields in (frame, *(frame[key] for key in _WRAPPERS if key in frame)):
        if not isinstance(fields, dict):
            continue
        has_body = isinstance(fields.get("vitality"), dict) or isinstance(fields.get("mood"), dict)
        has_identity = isinstance(fields.get("identity"), dict)
        is_counted = "seq" in fields or "seq" in frame
        if name in _NAMES:
            is_snapshot = has_body or has_identity
        else:
            is_snapshot = has_body and is_counted and (has_identity or name is None)
        if is_snapshot:
            return {key: value for key, value in (frame | fields).items() if key != "type"}
    return None
