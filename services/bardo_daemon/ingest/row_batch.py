"""Rows are recorded many at a time, so that what they share is dealt with once."""

from collections.abc import Callable, Iterator
from itertools import count

from msgspec import Struct

from bardo_daemon.golem.state import GolemState
from bardo_proto.events import Decoded

# Position, time, meaning and raw bytes: what the fold takes. A derived row has no meaning.
Foldable = tuple[int, float, Decoded | None, bytes]
# Told of each row and the state that it left.
Witness = Callable[[GolemState, Decoded | None, bytes], None]


class RowBatch(Struct, gc=False):
    """A batch holds one Golem's rows from one source, which take consecutive positions."""

    golem: str
    # The time of its last row, and at first of the Golem's. No row is placed before it.
    latest: float
    times: list[float] = []
    arrivals: list[float] = []
    meanings: list[Decoded | None] = []
    raws: list[bytes] = []

    def add(self, time: float, arrival: float, decoded: Decoded | None, raw: bytes) -> None:
        if time > self.latest:
            self.latest = time
        self.times.append(self.latest)
        self.arrivals.append(arrival)
        self.meanings.append(decoded)
        self.raws.append(raw)

    def rows_from(self, position: int) -> Iterator[Foldable]:
        return zip(count(position), self.times, self.meanings, self.raws)
