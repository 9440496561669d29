"""The latest state of every Golem in a log. Only those in use are in memory."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping

from bardo_daemon.golem.state import GolemState
from bardo_daemon.store.golem_summary import HeadSummary, summary_of
from bardo_daemon.store.log_reader import Log

DEFAULT_MOST_AWAKE = 1000


class Heads(Mapping[str, GolemState]):
    """These are the Golems' latest states.

    Asking for one wakes it, but `summaries` and `in` do not.
    """

    def __init__(self, log: Log, wake: Callable[[str], GolemState], most_awake: int) -> None:
        self._log = log
        self._wake = wake
        self.most_awake = most_awake
        # The one that was used longest ago comes first.
        self.awake: OrderedDict[str, GolemState] = OrderedDict()
        # These are ahead of the log's `heads` table, and must be saved before they leave.
        self.unsaved: set[str] = set()
        self._used: set[str] = set()
        self._count = log.count_golems()

    def __getitem__(self, golem: str) -> GolemState:
        if golem in self.awake:
            self.awake.move_to_end(golem)
        elif self._log.id_of(golem):
            if len(self.awake) >= self.most_awake:
                self._drop_a_saved_one()
            self.awake[golem] = self._wake(golem)
        else:
            raise KeyError(golem)
        self._used.add(golem)
        return self.awake[golem]

    def __contains__(self, golem: object) -> bool:
        return golem in self.awake or (isinstance(golem, str) and bool(self._log.id_of(golem)))

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._log.golems(), *self.awake]))

    def __len__(self) -> int:
        return self._count

    def add(self, state: GolemState) -> None:
        """Take in a Golem that is new."""
        self._count += 1
        self.put(state)

    def remove(self, golem: str) -> None:
        """Take back an `add`."""
        self._count -= golem in self.awake
        self.drop(golem)

    def put(self, state: GolemState) -> None:
        self.awake[state.golem] = state
        self.unsaved.add(state.golem)
        self._used.add(state.golem)

    def drop(self, golem: str) -> None:
        self.awake.pop(golem, None)
        self.unsaved.discard(golem)
        self._used.discard(golem)

    def take_unused(self) -> list[str]:
        """Name those that are awake, and have not been used since this was last called."""
        used = self._used
        self._used = set()
        return [golem for golem in self.awake if golem not in used]

    def is_unused(self, golem: str) -> bool:
        return golem in self.awake and golem not in self._used

    def summaries(self) -> Iterator[HeadSummary]:
        """Give one for each Golem. Rows may be recorded between any two."""
        unstored = dict.fromkeys(self.awake)
        for golem, saved in self._log.saved_summaries():
            unstored.pop(golem, None)
            yield saved if saved and golem not in self.awake else self._summary(golem)
        yield from (self._summary(golem) for golem in unstored if golem in self.awake)

    def summaries_of(self, golems: list[str]) -> list[HeadSummary]:
        """Give one for each of these that exists."""
        saved = self._log.summaries_of(golems)
        known = (golem for golem in golems if golem in saved or golem in self.awake)
        return [
            (golem not in self.awake and saved[golem]) or self._summary(golem) for golem in known
        ]

    def _summary(self, golem: str) -> HeadSummary:
        # A survey of all must not count as use, or no Golem would ever go dormant.
        return summary_of(self.awake.get(golem) or self._wake(golem))

    def _drop_a_saved_one(self) -> None:
        if saved := next((golem for golem in self.awake if golem not in self.unsaved), None):
            self.drop(saved)
