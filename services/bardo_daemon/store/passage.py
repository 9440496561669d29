"""Rows are recorded many at a time, so that what they share is dealt with once."""

from collections.abc import Callable, Iterator
from itertools import count

from msgspec import Struct

from bardo_daemon.core.state import GolemState
from bardo_proto.events import Decoded

# Position, time, meaning and raw bytes: what the fold takes. A derived row has no meaning.
Foldable = tuple[int, float, Decoded | None, bytes]
# Told of each row and the state that it left.
Witness = Callable[[GolemState, bytes], None]


class Passage(Struct, gc=False):
    """One Golem's rows that arrived together, and take consecutive positions.

    There is at least one, and their times never go back, nor before the Golem's latest.
    """

    golem: str
    arrival: float
    times: list[float]
    meanings: list[Decoded | None]
    raws: list[bytes]

    def rows_from(self, position: int) -> Iterator[Foldable]:
        return zip(count(position), self.times, self.meanings, self.raws)
