"""The latest markers, each with the mood in which it came and what followed it."""

from msgspec import Struct, field

from bardo_proto.model.cues import Marker, Outcome

# More than can be held at once, so that one which is held is never forgotten.
KEPT = 72


class FeltMarker(Struct, omit_defaults=True, gc=False):
    """This is a marker, with the mood in which it came and what followed it."""

    marker: Marker
    pad: tuple[float, float, float] | None = None
    # The positions of the event that set that mood, and of the decision that followed.
    mood_at: int | None = None
    decided_at: int | None = None
    decision_id: str | None = None
    outcome: Outcome | None = None
    # The gut feeling just after it came.
    tension: float = 0.0


class Feelings(Struct):
    """These are the latest markers."""

    recent: list[FeltMarker] = field(default_factory=list)


def pull(marker: Marker) -> float:
    """Give its strength, below zero if it is unease.

    A startle is, unless its valence is positive.
    """
    is_pleasant = marker.kind == "positive" or (marker.valence or 0) > 0
    return marker.strength if is_pleasant else 0.0 - marker.strength


def strongest(markers: list[Marker]) -> Marker:
    """Give the strongest and, of equals, the latest."""
    return max(reversed(markers), key=lambda marker: marker.strength)
