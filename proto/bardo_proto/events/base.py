"""What all event types share. Only fields that carry an event's meaning are required."""

from typing import Annotated, Any

from msgspec import Meta, Struct

# Out of range is clamped, not refused, so the range is not a msgspec constraint.
Signed = Annotated[float, Meta(description="Clamped to -1..1.", extra={"range": (-1.0, 1.0)})]
Unit = Annotated[float, Meta(description="Clamped to 0..1.", extra={"range": (0.0, 1.0)})]

Number = float | None
Count = int | None
Text = str | None
Flag = bool | None
Id = str | int | None
Ids = list[str | int] | None
# The runtime's documents name these fields without giving their type.
Loose = Any


class Appraised(Struct, omit_defaults=True):
    """Marks an event as a reading of telemetry: by which rule, and of which spans."""

    rule: str
    spans: list[str] = []
    why: Text = None


class Spelled(Struct, kw_only=True, omit_defaults=True, rename=lambda name: name.rstrip("_")):
    """An event as one of the spellings has it."""

    def meaning(self) -> "Spelled":
        """Give the catalogue's event that says the same, where the body has a use for it."""
        return self


class Event(Spelled, kw_only=True, tag_field="type"):
    """A flat object with a dotted `type`."""

    timestamp: float | str | None = None
    golem_id: Id = None
    sequence: Count = None
    tick: Count = None


class Unknown(Spelled):
    """An event of a type that this version does not know. It is stored and has no effect."""

    type: str
