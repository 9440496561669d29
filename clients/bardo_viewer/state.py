"""A viewer without its terminal or its sockets: what it knows, and the frame that follows."""

import math
from collections import deque
from collections.abc import Iterator

from bardo_proto import wire
from bardo_proto.model.cues import Cue, Decision, Marker
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.selection import selection_of
from bardo_viewer.body.modal import MOST_DRAWN, ModalContent, draw_modals
from bardo_viewer.body.scene import Onset, Scene, Spoken
from bardo_viewer.modals import actions
from bardo_viewer.modals.contents import content_of
from bardo_viewer.modals.readings import zone_at
from bardo_viewer.model.attention import Attention
from bardo_viewer.model.capabilities import detect
from bardo_viewer.model.commands import Inspect, SeekColumn
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.fetched_panels import PanelRequest, Panels
from bardo_viewer.model.history import KEPT, KEPT_WHILE_SCROLLING, History
from bardo_viewer.model.lead import MAX_WAITING, Lead
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.model.view_state import Modal, View
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens import effects, frame_rate, places
from bardo_viewer.screens.compose import compose
from bardo_viewer.screens.effects.stillness import open_outward
from bardo_viewer.screens.registry import SCREENS

_FETCH_AHEAD = 60
_NOTE_S = 4.0
_FADING_S = 0.05
# A daemon that has just started takes this long to read the latest transcripts.
_OPENING_S = 3.0
_OF_A_LOG = ("event", "page")
_ZOOM = 4.0
_NARROWEST_S = 20.0
# At rest; arousal halves or doubles them.
_SCREEN_CHANGE_S = 0.25
_PORTAL_CHANGE_S = 0.75


class ViewerState:
    """This is all that a viewer knows, and makes the frame that follows from it."""

    def __init__(self, preferences: Preferences | None = None) -> None:
        wanted = preferences or Preferences()
        self.view = View(
            SCREENS, undistorted=wanted.undistorted, reduced_motion=wanted.reduced_motion
        )
        places.go_to(self.view, wanted.screen)
        self.view.low_bandwidth = wanted.low_bandwidth
        self.view.in_ascii = detect().under(wanted)[1] == "ascii"
        self.connection = Connection("connecting")
        self.snapshot: Snapshot | None = None
        self.size = 120, 40
        # For stills and films, which have no later frame in which to show what was pending.
        self.waits_for_signals = False
        # Text for the terminal's clipboard, which whatever runs the viewer takes away.
        self.clipboard: str | None = None
        # The latest alert, likewise, and for the bell.
        self.unrung: str | None = None
        self.is_focused = True
        # The last frame sets these: the snapshots that it needs, and when it is due without one.
        self.snapshots_per_s = wire.FULL_RATE
        self.redraw_at = -math.inf
        self.attention = Attention()
        # Until a key is pressed, several active runs bring up the roster as the viewer opens.
        self.opens_on_roster = False
        self._first_pulse_at = math.inf
        self._note = ""
        self._noted_at = -math.inf
        self._last_frame: Canvas | None = None
        self._place = self.view.facet or self.view.screen, False, False
        self._change_began = -math.inf
        self._change_lasts_s = 1.0
        self.start_over()

    def start_over(self) -> None:
        """Start over, for another Golem or another log."""
        self.history = History()
        self.panels = Panels()
        self.view.window = None
        self.view.modals = [modal for modal in self.view.modals if modal.kind not in _OF_A_LOG]
        self.move_to(0)

    def move_to(self, position: int) -> None:
        """Move to another place in the log.

        What is still true there stays, so that nothing blinks.
        """
        if self.snapshot is None or position > self.snapshot.position:
            self.history = History()
        self.history.cut_after(position)
        self.lead = Lead()
        self._runs = deque[Run](maxlen=MAX_WAITING)
        self.backlog_through = 0
        self.received_through = 0
        self.view.scrolled_to = None
        self.view.selected = None
        # Every cue up to here has come, so the watermark knows of all text up to here.
        self.heard_through = position
        self._spoken_on_beat: tuple[int, float | None] | None = None

    def say(self, note: str) -> None:
        self._note = note
        self._noted_at = math.inf
        self.redraw_at = -math.inf

    def alert(self, alert: wire.Alert) -> None:
        self.unrung = f"alert: {alert.rule}, for {alert.golem}"
        self.say(self.unrung)
        self.attention.hear_alert(alert)

    def hear_pulse(self, label: str, pulse: wire.Pulse | None, now: float) -> None:
        before = self.attention.worst, [*self.attention.notices]
        self.attention.hear(label, pulse)
        if (self.attention.worst, [*self.attention.notices]) != before:
            self.redraw_at = -math.inf
        if self.opens_on_roster and pulse:
            self._first_pulse_at = min(self._first_pulse_at, now)
            if now - self._first_pulse_at > _OPENING_S or self.attention.active > 1:
                self.opens_on_roster = False
                if now - self._first_pulse_at <= _OPENING_S:
                    self.view.go_to("runs")

    def copy(self, text: str, what: str) -> None:
        self.clipboard = text
        self.say(f"sent {what} to the terminal's clipboard")

    def list_backlog(self, cues: list[Cue], more: bool) -> None:
        """Replace the history. Nothing in it is performed."""
        self.history = History()
        self.backlog_through = max((cue.entry for cue in cues), default=0)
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
        self.received_through = cue.position
        self.history.add(cue)
        self.history.trim(
            KEPT if self.view.scrolled_to is None else KEPT_WHILE_SCROLLING, self.lead
        )

    @property
    def wants_older(self) -> bool:
        """This says whether the history in hand is about to run out on screen."""
        if self.view.scrolled_to is None or not self.history.more:
            return False
        return len(self.history.below(self.view.scrolled_to)) < _FETCH_AHEAD

    @property
    def shows_timeline(self) -> bool:
        is_playback = bool(self.snapshot and self.snapshot.playback)
        is_wanted = is_playback if self.view.timeline is None else self.view.timeline
        return is_wanted and self.view.traits.has_timeline

    def wants(self) -> Iterator[PanelRequest]:
        if (seen := self.snapshot) is None:
            return
        if (window := self.view.window) and not (seen.playback and seen.playback.loop):
            self._keep_in_view(seen, window[1] - window[0], recentre=False)
        scene = self.scene(0, *self.size)
        needs = (kind for mechanism in selection_of(scene).all for kind in mechanism.needs)
        yield from self.panels.wants_of_atlas(needs, seen, self.through, self.heard_through)
        columns = scene.zones.timeline.width if self.shows_timeline else 0
        yield from self.panels.wants(self.view, seen, self.through, columns, self.lead.spoken)
        yield from self.panels.wants_of_runs(
            self.view, seen, self.through, self.lead.spoken, self.size[1]
        )
        yield from self.panels.wants_of_signals(
            self.view, seen, self.through, self.waits_for_signals
        )

    @property
    def through(self) -> int:
        """This is the last position whose text may be shown."""
        return int(min(self.heard_through, self.lead.watermark - 1))

    def zoom(self, inward: bool) -> None:
        self.view.timeline = True
        if (seen := self.snapshot) and (window := self.view.window or self.panels.extent(seen)):
            span_s = (window[1] - window[0]) * (1 / _ZOOM if inward else _ZOOM)
            self._keep_in_view(seen, max(span_s, _NARROWEST_S), recentre=True)

    def _keep_in_view(self, seen: Snapshot, span_s: float, recentre: bool) -> None:
        window = self.view.window
        extent = self.panels.extent(seen)
        if extent is None or span_s >= 0.99 * (extent[1] - extent[0]):
            self.view.window = None
        elif recentre or window is None or not window[0] <= min(seen.time, extent[1]) <= window[1]:
            # Live, the future gets its half, or the window would move with every frame.
            last = extent[1] - span_s * (1 if seen.playback and not seen.playback.now else 0.5)
            start = max(min(seen.time - span_s / 2, last), extent[0])
            self.view.window = start, start + span_s + 1e-5

    def entry_in_focus(self) -> int | None:
        latest = self.scene(0).decision
        return self.view.scrolled_to or (latest.cue.entry if latest else None)

    def command_at(self, x: int, y: int) -> Command | None:
        hotspots = self._last_frame.hotspots if self._last_frame else []
        for area, does in reversed(hotspots):
            if area.x <= x < area.right and area.y <= y < area.bottom:
                return SeekColumn(does.track, x - area.x) if isinstance(does, SeekColumn) else does
        return Inspect(zone_at(self.scene(0, *self.size), x, y)) if hotspots else None

    def forget_hotspots(self) -> None:
        """Until the next frame, a click would land on what is no longer there."""
        if self._last_frame:
            self._last_frame.hotspots = []

    def sheet(self, modal: Modal) -> ModalContent:
        return content_of(modal, self.scene(0, *self.size))

    def scene(self, now: float, width: int = 120, height: int = 40) -> Scene:
        lead = self.lead
        run = self.snapshot.run if self.snapshot else None
        if run and (not self._runs or self._runs[-1].position != run.position):
            self._runs.append(run)
        return Scene(
            earlier_runs=self._runs,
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
            panels=self.panels,
            heard_through=self.heard_through,
            shows_timeline=self.shows_timeline,
            note=self._note if now - self._noted_at < _NOTE_S else "",
            key_bar=actions.key_bar(self.view, self.snapshot),
            all_keys=actions.ALL_KEYS,
        )

    def frame(self, now: float, width: int, height: int) -> Canvas:
        """Step the lead first."""
        self.size, self._noted_at = (width, height), min(self._noted_at, now)
        scene = self.scene(now, width, height)
        return self.finish(compose(scene), scene, now)

    def _seconds_unchanged(self, scene: Scene, now: float) -> float:
        """Say for how long the picture holds, unless a snapshot, a cue, a reply or a key comes."""
        is_changing = now - self._change_began < self._change_lasts_s
        if is_changing or self.lead.has_work or frame_rate.is_performing(scene):
            return wire.FRAME_S
        playback = scene.snapshot.playback if scene.snapshot else None
        is_held = self.connection.state != "up" or (playback and playback.paused)
        if is_held and frame_rate.is_fading(scene):
            return _FADING_S
        return self._noted_at + _NOTE_S - now if scene.note else math.inf

    def finish(self, canvas: Canvas, scene: Scene, now: float) -> Canvas:
        effects.apply(canvas, scene, self._last_frame)
        place = self.view.facet or self.view.screen, self.view.other_side, self.view.portal
        if place != self._place and scene.moves:
            lasts_s = _PORTAL_CHANGE_S if place[2] != self._place[2] else _SCREEN_CHANGE_S
            self._change_began = now
            self._change_lasts_s = lasts_s / 2**scene.mood.arousal
        self._place = place
        if (share := (now - self._change_began) / self._change_lasts_s) < 1:
            open_outward(canvas, self._last_frame, share)
        boxed = [modal for modal in self.view.modals[-MOST_DRAWN:] if modal.kind != "sift"]
        sheets = [content_of(modal, scene) for modal in boxed]
        draw_modals(canvas, scene, sheets)
        canvas.mend()
        self._last_frame = canvas
        self.snapshots_per_s = frame_rate.snapshots_per_s(scene, self.is_focused)
        self.redraw_at = now + self._seconds_unchanged(scene, now)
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
