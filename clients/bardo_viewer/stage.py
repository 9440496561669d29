"""A viewer without its terminal or its sockets: what it knows, and the frame that follows."""

import math

from bardo_proto.cues import Cue, Decision, Marker
from bardo_proto.snapshot import Snapshot
from bardo_viewer.body import effects
from bardo_viewer.body.scene import TYPING_S, Connection, Onset, Scene
from bardo_viewer.body.screens import SCREENS
from bardo_viewer.history import KEPT, KEPT_WHILE_SCROLLING, History
from bardo_viewer.lead import Lead
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.preferences import Preferences

_SCROLL_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
_SCREEN_KEYS = {screen.key: name for name, screen in SCREENS.items()}
KEYS = (*_SCROLL_STEPS, *_SCREEN_KEYS, "enter", "escape")
_FETCH_AHEAD = 60


class Stage:
    def __init__(self, preferences: Preferences | None = None) -> None:
        self.preferences = preferences or Preferences()
        self.screen, self.details = self.preferences.screen, False
        self.connection = Connection("connecting")
        self.snapshot: Snapshot | None = None
        self.history, self.lead = History(), Lead()
        self._scrolled_to: int | None = None
        self._last_frame: Canvas | None = None

    def start_over(self) -> None:
        """For another Golem, or another place in the log."""
        self.history, self.lead, self._scrolled_to = History(), Lead(), None

    def list_backlog(self, cues: list[Cue], more: bool) -> None:
        """Replace the history. Nothing in it is performed."""
        self.history = History()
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
        self.history.trim(KEPT if self._scrolled_to is None else KEPT_WHILE_SCROLLING)

    @property
    def wants_older(self) -> bool:
        """Whether the history in hand is about to run out on screen."""
        if self._scrolled_to is None or not self.history.more:
            return False
        return len(self.history.below(self._scrolled_to)) < _FETCH_AHEAD

    def is_speaking(self, now: float) -> bool:
        """Whether some text that has arrived is not yet all on screen."""
        spoken = self.lead.spoken
        typing = spoken is not None and now - spoken[1] < TYPING_S
        return typing or self.lead.watermark < math.inf

    def press(self, key: str) -> None:
        if key in _SCREEN_KEYS:
            self.screen = _SCREEN_KEYS[key]
        elif key in _SCROLL_STEPS:
            self._scroll(_SCROLL_STEPS[key])
        elif key == "enter":
            self.details = True
        elif key == "escape":
            self.details, self._scrolled_to = False, None

    def scene(self, now: float) -> Scene:
        lead, entries = self.lead, self.history.below(self.lead.watermark)
        return Scene(
            snapshot=self.snapshot,
            connection=self.connection,
            onsets={kind: Onset(now - f.began, f.strength) for kind, f in lead.felt.items()},
            holding=lead.holding,
            entries=entries,
            spoken=None if lead.spoken is None else (lead.spoken[0], now - lead.spoken[1]),
            scrolled_to=self._scrolled_to,
            details=self.details,
        )

    def frame(self, now: float, width: int, height: int) -> Canvas:
        """Step the lead first."""
        scene = self.scene(now)
        canvas = SCREENS[self.screen].draw(scene, width, height)
        effects.apply(canvas, scene, self._last_frame)
        self._last_frame = canvas
        return canvas

    def _scroll(self, steps: int) -> None:
        entries = self.history.below(self.lead.watermark)
        top = len(
            entries if self._scrolled_to is None else self.history.below(self._scrolled_to + 1)
        )
        index = max(top - 1 - steps, 0)
        self._scrolled_to = entries[index].cue.entry if index < len(entries) - 1 else None
