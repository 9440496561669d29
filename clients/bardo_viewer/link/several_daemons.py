"""One viewer on several daemons: a link to the one whose Golem is shown, and a lookout on each."""

import math
from collections.abc import Mapping

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.atlas.world import World
from bardo_proto.transport.home import Address
from bardo_proto.transport.sockets import Socket, has_input
from bardo_viewer.commands.playback import PlaybackCommands
from bardo_viewer.link.daemon_link import Link, Replay
from bardo_viewer.link.daemon_monitor import DaemonMonitor
from bardo_viewer.model.commands import Visit
from bardo_viewer.model.daemons import Daemon, full_name, split_name
from bardo_viewer.model.merge_worlds import Island, merge_worlds
from bardo_viewer.model.run_views import merged
from bardo_viewer.state import ViewerState

_LOOK_EVERY_S = 0.05
# At the start, how long a daemon that has not answered keeps its place in the order.
_PATIENCE_S = 1.5


class Links:
    """These stand in for a `Link`.

    Each daemon's positions are its own, so one is shown at a time.
    """

    def __init__(
        self, state: ViewerState, daemons: Mapping[str, Address], golem: str | None
    ) -> None:
        self._state = state
        self._addresses = daemons
        self._monitors = {label: DaemonMonitor(address) for label, address in daemons.items()}
        wanted, label = split_name(golem or "", daemons)
        self._wanted = wanted or None
        self._shown = label or next(iter(daemons))
        self._is_settled = label is not None
        self._link = Link(state, daemons[self._shown], self._wanted, label=self._shown)
        self._daemons: list[Daemon] = []
        self._left: list[tuple[str, str | None, Link]] = []
        self._began: float | None = None
        self._rosters: dict[str, wire.Roster] = {}
        self._looked_at = self._joined_at = -math.inf

    @property
    def playback_commands(self) -> PlaybackCommands:
        return self._link.playback_commands

    def poll(self, now: float) -> bool:
        panels = self._state.panels
        before = self._daemons, panels.roster, panels.joined, self._state.view.screen
        if now - self._looked_at >= _LOOK_EVERY_S or any(map(has_input, self._far_sockets)):
            self._looked_at = now
            self._look(now)
        self._decline_far_pages()
        is_new = self._link.poll(now)
        panels = self._state.panels
        panels.daemons = self._daemons
        return is_new or before != (
            self._daemons,
            panels.roster,
            panels.joined,
            self._state.view.screen,
        )

    @property
    def sockets(self) -> list[Socket]:
        return [*self._link.sockets, *self._far_sockets]

    @property
    def _far_sockets(self) -> list[Socket]:
        return [socket for monitor in self._monitors.values() for socket in monitor.sockets]

    @property
    def wants_again_at(self) -> float:
        return self._link.wants_again_at

    def stir(self) -> None:
        self._looked_at = -math.inf
        self._link.stir()

    def next_golem(self) -> None:
        order = list(self._monitors)
        here = order.index(self._shown), self._link.golem or ""
        up = [daemon for daemon in self._daemons if daemon.is_up]
        places = sorted((order.index(one.label), golem.name) for one in up for golem in one.golems)
        for index, name in ([place for place in places if place > here] or places)[:1]:
            self._enter(order[index], name)

    def watch(self, name: str) -> None:
        """A name alone is looked for on the daemon that is shown, and then on the others."""
        golem, label = split_name(name, self._monitors)
        holders = sorted(self._holders(golem), key=lambda holder: holder != self._shown)
        label = label or next(iter(holders), self._shown)
        if self._reaches(label, golem):
            self._enter(label, golem)

    def visit(self, visit: Visit) -> None:
        """The World and the roster name Golems in full. A grave is always the shown daemon's."""
        is_grave = visit.at is not None and visit.run is None
        golem, label = (visit.golem, None) if is_grave else split_name(visit.golem, self._monitors)
        label = label or self._shown
        if label == self._shown:
            self._left.append((self._shown, self._link.golem, self._link))
            self._link.visit(replace(visit, golem=golem))
        elif self._reaches(label, golem):
            self._left.append((self._shown, self._link.golem, self._link))
            held = Replay(
                visit.at, paused=True, rewound=True, position=visit.position, run=visit.run
            )
            self._enter(label, golem, held if visit.paused else None)
        elif self._state.view.visits:
            self._state.view.end_visit()

    def leave(self) -> None:
        if not self._left:
            return
        (label, golem, link), pick = self._left.pop(), self._state.view.pick
        if link is self._link:
            link.leave()
        else:
            self._enter(label, golem)
            self._state.view.pick = pick

    def close(self) -> None:
        self._link.close()
        for monitor in self._monitors.values():
            monitor.close()

    def _reaches(self, label: str, golem: str) -> bool:
        if trouble := next((one.trouble for one in self._daemons if one.label == label), ""):
            self._state.say(f"cannot go into {full_name(golem, label)}: {trouble}")
        return not trouble

    def _enter(self, label: str, golem: str | None, replay: Replay | None = None) -> None:
        self._is_settled = True
        if golem and label == self._shown and self._state.connection.state == "up":
            self._link.watch(golem)
            return
        self._link.close()
        self._state.snapshot = None
        self._state.view.pick = None
        self._state.start_over()
        self._shown = label
        self._link = Link(self._state, self._addresses[label], golem, replay, label)

    def _holders(self, golem: str | None) -> list[str]:
        """Give the daemons that have this Golem, or any; those that are up come first."""
        daemons = sorted(self._daemons, key=lambda daemon: not daemon.is_up)
        return [d.label for d in daemons if any(golem in (None, one.name) for one in d.golems)]

    def _look(self, now: float) -> None:
        state = self._state
        is_listed = any(modal.kind in ("golems", "palette") for modal in state.view.modals)
        # A playback is one daemon's past, and the others' present has no place beside it.
        is_live = state.snapshot is not None and state.snapshot.playback is None
        has_islands = is_live and state.view.place == "world"
        self._daemons = []
        for label, monitor in self._monitors.items():
            is_shown = label == self._shown
            for alert in monitor.poll(now, is_listed or not self._is_settled, has_islands):
                if not is_shown:
                    state.alert(replace(alert, golem=full_name(alert.golem, label)))
            if not is_shown:
                state.hear_pulse(label, monitor.pulse, now)
            self._daemons.append(Daemon(label, monitor.connection, monitor.golems, is_shown))
        if not self._is_settled:
            self._settle(now)
        if state.view.traits.lists_runs and (is_live or state.snapshot is None):
            self._join_rosters(now)
        if not has_islands:
            state.panels.joined.clear()
        elif now - self._joined_at >= World.every_s or not state.panels.joined:
            self._join(now)

    def _join_rosters(self, now: float) -> None:
        state = self._state
        query = state.view.roster.query(None, state.view.typed_filter, 2 * state.size[1])
        found = {label: monitor.roster(query, now) for label, monitor in self._monitors.items()}
        rosters = {label: roster for label, roster in found.items() if roster}
        if rosters != self._rosters or state.panels.roster is None:
            self._rosters = rosters
            state.panels.roster = merged(rosters) if rosters else None

    def _settle(self, now: float) -> None:
        """Settle on the first daemon that has the Golem asked for, or any."""
        self._began = now if self._began is None else self._began
        holders = self._holders(self._wanted)
        for label, monitor in self._monitors.items():
            if label in holders and monitor.connection.state == "up":
                if label != self._shown:
                    self._enter(label, self._wanted)
                self._is_settled = True
                return
            if monitor.status is None and now - self._began < _PATIENCE_S:
                return

    def _join(self, now: float) -> None:
        """Every world is moved on to the timeline of the Golem that is shown."""
        if (seen := self._state.snapshot) is None:
            return
        islands = []
        flows = self._state.connection.state == "up"
        for daemon, monitor in zip(self._daemons, self._monitors.values(), strict=True):
            world, asked_at = monitor.world or (None, now)
            shift_s = seen.time - (now - asked_at if flows else 0.0) - world.time if world else 0.0
            islands.append(Island(daemon, world, shift_s))
        content = merge_worlds(islands, seen.golem, seen.time)
        self._joined_at = now
        self._state.panels.joined = {World.name(): wire.Panel(content, 0)} if content else {}

    def _decline_far_pages(self) -> None:
        """A page's links lead to positions in one log, so only the shown daemon is asked."""
        for dive in (modal.dive for modal in self._state.view.modals):
            if dive and dive.answer is None and (far := split_name(dive.link, self._monitors)[1]):
                dive.answer = wire.Failure(f"That is on {far}: go into one of its Golems first.")
