"""With several daemons, the name of each one's island in the World, and which are out of reach."""

from bardo_proto.snapshot import Snapshot
from bardo_viewer.view import View

PLACES = ("world",)


def shows_islands(view: View, seen: Snapshot | None) -> bool:
    """A playback is one daemon's past, and the others' present has no place beside it."""
    return view.place in PLACES and seen is not None and seen.playback is None
