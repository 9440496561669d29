"""What viewers see while the log cannot be written: its states, folded further in memory.

No row is kept. Producers hold the events until they are stored, and the past is the log's.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.state import GolemState, newborn
from bardo_daemon.ingest.recorder import Announcement
from bardo_daemon.store.base_state import freeze
from bardo_daemon.store.cache_encoding import copy_of
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import Decoded
from bardo_proto.model.cues import Cue

MAX_CUES = 4000


class _LogWithNewcomers(Log):
    """A Golem first heard of during the outage reads as one whose rows are gone."""

    def __init__(self, log: Log, newcomers: dict[str, wire.BaseState]) -> None:
        super().__init__(log.database, log.name)
        self._newcomers = newcomers

    def bases(self, golem: str | None) -> list[wire.BaseState]:
        return [self._newcomers[golem]] if golem in self._newcomers else super().bases(golem)


class Overlay(Archive):
    """An overlay is an archive that is folded further in memory while the log cannot be written."""

    def __init__(self, stored: Archive) -> None:
        self._stored = stored
        # Past the fork, the log will give its positions to the same events in another order.
        self._fork = stored.position
        self._newcomers: dict[str, wire.BaseState] = {}
        self._cues: dict[str, dict[int, Cue]] = defaultdict(dict)
        self._cue_count = 0
        self._forgotten_through: dict[str, int] = {}
        super().__init__(_LogWithNewcomers(stored.log, self._newcomers), stored.heads.most_awake)

    def _opening_heads(self) -> Iterator[GolemState]:
        """Start from the heads in memory, since refolding them all would stop the frames."""
        return map(copy_of, self._stored.heads.awake.values())

    def show(self, golem: str, time: float, decoded: Decoded | None) -> Announcement | None:
        if golem not in self.heads:
            self.heads.add(newborn(golem, time))
            self._newcomers[golem] = freeze(self.heads[golem])
        self.heads.put(state := self.heads[golem])
        if len(self.heads.awake) > self.heads.most_awake:
            self._forget(next(iter(self.heads.awake)))
        previous = state.last_cue
        cue = fold(state, self.position + 1, max(time, state.time), decoded)
        self.note(state)
        if cue is None:
            return None
        self._keep(golem, cue)
        return Announcement(golem, previous, cue)

    def start(self, golem: str) -> float:
        born = self._newcomers.get(golem)
        return born.time if born else self.log.bounds(golem)[0]

    def end(self, golem: str) -> float:
        return self.head(golem).time

    def state_as_of(self, golem: str, time: float | None, through: int | None = None) -> GolemState:
        """Of the outage there is only the latest state, which stands for a place within it."""
        if through is not None and through > self._fork:
            return self.head(golem)
        return super().state_as_of(golem, time, through)

    def history(self, query: wire.GetHistory) -> wire.History:
        head = self.head(query.golem)
        own = self._cues.get(query.golem, {})
        if self.state_as_of(query.golem, query.at, query.through) is not head:
            return super().history(query)
        before = query.before or head.position + 1
        stored = super().history(
            replace(query, at=None, through=None, before=min(before, self._fork + 1))
        )
        found = {cue.entry: cue for cue in stored.cues} | {
            entry: cue
            for entry, cue in own.items()
            if entry < before
            and cue.position > query.after
            and (query.kinds is None or cue.__struct_config__.tag in query.kinds)
        }
        limit = min(max(query.limit, 1), wire.MAX_PAGE)
        has_hole = 0 < query.after < self._forgotten_through.get(query.golem, 0)
        cues = [found[entry] for entry in sorted(found)[-limit:]]
        return wire.History(cues, stored.more or has_hole or len(found) > limit, head.last_cue)

    def _forget(self, golem: str) -> None:
        """Make room. The Golem is shown as the log has it, until its events are stored."""
        if self._newcomers.pop(golem, None):
            self.heads.remove(golem)
        self.heads.drop(golem)
        self._cue_count -= len(self._cues.pop(golem, ()))
        self._forgotten_through.pop(golem, None)

    def _keep(self, golem: str, cue: Cue) -> None:
        self._cue_count += cue.entry not in self._cues[golem]
        self._cues[golem][cue.entry] = cue
        if self._cue_count > MAX_CUES:
            # The most talkative gives way, so that a flood does not erase a quiet Golem's words.
            loudest, cues = max(self._cues.items(), key=lambda item: len(item[1]))
            self._forgotten_through[loudest] = cues.pop(next(iter(cues))).position
            self._cue_count -= 1
