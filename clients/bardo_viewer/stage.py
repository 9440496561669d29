"""A viewer without its terminal or its sockets: what it knows, and the frame that follows."""

import math

from bardo_proto import wire
from bardo_proto.cues import Cue, Decision, Marker
from bardo_proto.snapshot import Snapshot
from bardo_viewer import actions, effects
from bardo_viewer.body.modal import Sheet, draw_modals
from bardo_viewer.body.scene import Connection, Onset, Scene, Spoken
from bardo_viewer.effects.stillness import open_outward
from bardo_viewer.history import KEPT, KEPT_WHILE_SCROLLING, History
from bardo_viewer.lead import Lead
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.preferences import Preferences
from bardo_viewer.screens import SCREENS
from bardo_viewer.screens.compose import compose
from bardo_viewer.sheets import sheet_of
from bardo_viewer.view import Modal, View

_FETCH_AHEAD = 60
# At rest; arousal halves or doubles them.
_SCREEN_CHANGE_S, _PORTAL_CHANGE_S = 0.25, 0.75


class Stage:
    def __init__(self, preferences: Preferences | None = None) -> None:
        wanted = preferences or Preferences()
        self.view = View(
            wanted.screen, undistorted=wanted.undistorted, reduced_motion=wanted.reduced_motion
        )
        self.connection = Connection("connecting")
        self.snapshot: Snapshot | None = None
        self.golems: list[wire.GolemSummary] = []
        self._last_frame: Canvas | None = None
        self._place = self.view.screen, False, False
        self._change_began, self._change_lasts_s = -math.inf, 1.0
        self.start_over()

    def start_over(self) -> None:
        """For another Golem, or another place in the log."""
        self.history, self.lead, self.view.scrolled_to = History(), Lead(), None
        self.backlog_through = 0
        self.chart: wire.Chart | None = None
        self._spoken_on_beat: tuple[int, float | None] | None = None

    def list_backlog(self, cues: list[Cue], more: bool) -> None:
        """Replace the history. Nothing in it is performed."""
        self.history, self.backlog_through = History(), max((cue.entry for cue in cues), default=0)
        self.list_older(cues, more)

    def list_older(self, cues: list[Cue], more: bool) -> None:
        for cue in cues:
            self.history.add(cue)
        self.history.more = more

    def receive(self, cue: Cue, now: float, perform: bool = True) -> None:
        if perform and isinstance(cue, Marker):
            self.lead.add_marker(cue)
        elif perform and isinstance(cue, Decision):
            self.lead.add_decision(cue, now)
        self.history.add(cue)
        self.history.trim(KEPT if self.view.scrolled_to is None else KEPT_WHILE_SCROLLING)

    @property
    def wants_older(self) -> bool:
        """Whether the history in hand is about to run out on screen."""
        if self.view.scrolled_to is None or not self.history.more:
            return False
        return len(self.history.below(self.view.scrolled_to)) < _FETCH_AHEAD

    @property
    def wants_chart(self) -> bool:
        return SCREENS[self.view.screen].needs_chart

    @property
    def wants_golems(self) -> bool:
        return any(modal.kind in ("golems", "palette") for modal in self.view.modals)

    def scroll(self, steps: int) -> None:
        entries, top = self.history.below(self.lead.watermark), self.view.scrolled_to
        index = max(len(entries if top is None else self.history.below(top + 1)) - 1 - steps, 0)
        self.view.scrolled_to = entries[index].cue.entry if index < len(entries) - 1 else None

    def entry_in_focus(self) -> int | None:
        latest = self.scene(0).decision
        return self.view.scrolled_to or (latest.cue.entry if latest else None)

    def command_at(self, x: int, y: int) -> str | None:
        hotspots = self._last_frame.hotspots if self._last_frame else []
        hit = (
            does
            for area, does in reversed(hotspots)
            if area.x <= x < area.right and area.y <= y < area.bottom
        )
        return next(hit, None)

    def forget_hotspots(self) -> None:
        """Until the next frame, a click would land on what is no longer there."""
        if self._last_frame:
            self._last_frame.hotspots = []

    def sheet(self, modal: Modal) -> Sheet:
        size = (self._last_frame.width, self._last_frame.height) if self._last_frame else ()
        return sheet_of(modal, self.scene(0, *size), self.golems)

    def scene(self, now: float, width: int = 120, height: int = 40) -> Scene:
        lead, replaying = self.lead, bool(self.snapshot and self.snapshot.playback)
        return Scene(
            width=width,
            height=height,
            view=self.view,
            snapshot=self.snapshot,
            connection=self.connection,
            onsets={kind: Onset(now - f.began, f.strength) for kind, f in lead.felt.items()},
            holding=lead.holding,
            watermark=lead.watermark,
            entries=self.history.below(lead.watermark),
            spoken=self._spoken(now),
            chart=self.chart,
            key_bar=actions.key_bar(self.view, replaying),
            all_keys=actions.all_keys(replaying) if self.view.screen == "alcove" else [],
        )

    def frame(self, now: float, width: int, height: int) -> Canvas:
        """Step the lead first."""
        scene = self.scene(now, width, height)
        return self.finish(compose(scene), scene, now)

    def finish(self, canvas: Canvas, scene: Scene, now: float) -> Canvas:
        effects.apply(canvas, scene, self._last_frame)
        place = self.view.screen, self.view.other_side, self.view.portal
        if place != self._place and scene.moves:
            lasts_s = _PORTAL_CHANGE_S if place[2] != self._place[2] else _SCREEN_CHANGE_S
            self._change_began, self._change_lasts_s = now, lasts_s / 2**scene.mood.arousal
        self._place = place
        if (share := (now - self._change_began) / self._change_lasts_s) < 1:
            open_outward(canvas, self._last_frame, share)
        sheets = [sheet_of(modal, scene, self.golems) for modal in self.view.modals]
        draw_modals(canvas, scene, sheets)
        canvas.mend()
        self._last_frame = canvas
        return canvas

    def _spoken(self, now: float) -> Spoken | None:
        if self.lead.spoken is None:
            return None
        entry, at = self.lead.spoken
        seen = self.snapshot
        if seen is None or seen.heartbeat.beats is None or not seen.heartbeat.beating:
            return Spoken(entry, now - at, None)
        if self._spoken_on_beat is None or self._spoken_on_beat[0] != entry:
            since = max(now - at, 0) / (seen.heartbeat.period_s or 4)
            self._spoken_on_beat = entry, seen.heartbeat.beats - since
        # Words once shown are not taken back, and none waits for a beat that will not come.
        paused = seen.playback and seen.playback.paused and self._last_frame
        if not self.view.portal or paused or self.connection.state != "up":
            self._spoken_on_beat = entry, None
        began = self._spoken_on_beat[1]
        beats = None if began is None else math.floor(seen.heartbeat.beats) - math.floor(began)
        return Spoken(entry, now - at, beats)
