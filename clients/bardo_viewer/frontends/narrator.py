"""The body in plain lines, for a pipe, a file or a screen reader. The lead holds here too."""

import math
import time
from collections.abc import Callable, Iterator

from bardo_proto.model.cues import Decision
from bardo_proto.model.snapshot import CLOCKS, VOICES, Snapshot
from bardo_proto.text import safe_text
from bardo_viewer.body.ground import feed_silence, status
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.voices import heard_remarks
from bardo_viewer.link.daemon_link import Link
from bardo_viewer.link.several_daemons import Links
from bardo_viewer.model.daemons import full_name
from bardo_viewer.state import ViewerState

_STEP_S = 0.02
_BACKLOG_ENTRIES = 5
_GUT = {"negative": "warning", "positive": "hope", "startle": "startle"}
_CLOCK_LEVELS = (0.1, 0.3, 0.5, 0.7)
# A stream that has said nothing more for this long has its words so far printed.
_LULL_S = 2.0
# A first snapshot comes within this long, so until then its absence is no news.
_FIRST_FRAME_S = 1.0


class Narrator:
    """The narrator says each thing once, when it changes."""

    def __init__(self, state: ViewerState) -> None:
        self._state = state
        # Decay is for the eye. Read aloud, it would only lose words.
        state.view.undistorted = True
        self._last_said: dict[str, object] = {}
        self._printed: dict[int, str] = {}
        self._outcomes: set[int] = set()
        self._remarked = 0
        self._up_since = math.inf

    def lines(self, now: float) -> Iterator[str]:
        # A cue can come just ahead of its snapshot, and the order of lines must not depend on that.
        seen = self._state.snapshot
        if (
            seen
            and seen.position < self._state.received_through
            and self._state.connection.state == "up"
        ):
            return
        if seen is None and self._state.connection.state == "up":
            self._up_since = min(self._up_since, now)
            if now - self._up_since < _FIRST_FRAME_S:
                return
        self._state.lead.step(now)
        scene = self._state.scene(now)
        for topic, mark, line in self._facts(scene):
            if self._last_said.get(topic) != mark:
                self._last_said[topic] = mark
                yield line
        yield from self._entries(scene)
        if alert := self._state.unrung:
            self._state.unrung = None
            yield alert

    def _facts(self, scene: Scene) -> Iterator[tuple[str, object, str]]:
        seen = scene.snapshot
        if scene.connection.state != "connecting":
            word, detail, _ = status(scene)
            yield "link", word, f"link: {word[2:].lower()}, {detail}"
        for daemon in scene.panels.daemons:
            if state := daemon.trouble or ("reached" if daemon.is_up else ""):
                yield f"daemon {daemon.label}", state, f"daemon {daemon.label}: {state}"
        if seen is not None:
            where = scene.connection.daemon
            name = full_name(seen.golem, where) if where else seen.golem
            yield "golem", name, f"golem: {name}{', simulated' if seen.simulated else ''}"
            if "ganzfeld" in seen.episodes and not scene.is_stale:
                silence = feed_silence(scene)
                words = f"silent for {silence}" if silence else "no longer silent"
                yield "feed", bool(silence), f"market feed: {words}"
            if run := scene.evidence:
                yield "run", (run.id, run.status), f"run {run.id}: {run.status}. {run.why}"
                if run.last_error:
                    yield "error", run.last_error, f"last error: {run.last_error}"
                for call in run.open[-1:]:
                    if seen.time - call.since > call.overdue_s:
                        yield "overdue", call.id, f"overdue: {call.text}"
            for topic in ("emotion", "phase"):
                if word := getattr(seen, topic):
                    yield topic, word, f"{topic}: {word}"
            for clock in CLOCKS:
                if (value := getattr(seen.clocks, clock)) is not None:
                    yield (
                        clock,
                        sum(value < level for level in _CLOCK_LEVELS),
                        f"{clock} clock: {value:.2f}",
                    )
        for kind, felt in self._state.lead.felt.items():
            yield kind, felt.began, f"gut: {_GUT[kind]}, strength {felt.strength:.1f}"
        if (council := scene.council) and council.votes:
            verdicts = ", ".join(f"{v.voice} {v.verdict or 'undecided'}" for v in council.votes)
            if len(council.votes) == len(VOICES) or council.decided_at:
                yield "votes", max(v.position for v in council.votes), f"votes: {verdicts}"
            if council.overruled:
                yield "overruled", council.decided_at, f"overruled: {', '.join(council.overruled)}"
        for vote, _ in heard_remarks(scene):
            if vote.position > self._remarked:
                self._remarked = vote.position
                yield "magi", vote.position, f"{vote.voice}: {vote.text}"

    def _entries(self, scene: Scene) -> Iterator[str]:
        if not scene.entries or scene.snapshot is None:
            return
        if not self._printed:
            skipped = [
                e
                for e in scene.entries[:-_BACKLOG_ENTRIES]
                if e.cue.entry <= self._state.backlog_through
            ]
            self._printed = {entry.cue.entry: entry.cue.text for entry in skipped}
            self._outcomes = set(self._printed)
        for entry in scene.entries:
            cue = entry.cue
            before = self._printed.get(entry.cue.entry)
            growing = isinstance(cue, Decision) and not cue.done and entry is scene.decision
            growing = growing and scene.snapshot.time - cue.time < _LULL_S
            # Of a stream, whole words only: the first ones at once, and the rest when it ends.
            text = (cue.text.rpartition(" ")[0] or cue.text) if growing else cue.text
            if before is None:
                yield f"{'decision' if isinstance(cue, Decision) else cue.topic}: {text}"
                self._printed[cue.entry] = text
            elif text != before and not growing:
                yield f"decision, continued: {text.removeprefix(before).strip()}"
                self._printed[cue.entry] = text
            if entry.outcome is not None and cue.entry not in self._outcomes:
                self._outcomes.add(cue.entry)
                yield f"outcome: {entry.outcome:+g} for {cue.text[:40]}"
        oldest = scene.entries[0].cue.entry
        if len(self._printed) > 2 * len(scene.entries) + 100:
            self._printed = {at: text for at, text in self._printed.items() if at >= oldest}
            self._outcomes &= self._printed.keys()


def _is_over(seen: Snapshot) -> bool:
    if (playback := seen.playback) is None:
        return seen.life == "dead"
    return seen.time >= playback.end and playback.reading is None and not playback.loop


def narrate(
    state: ViewerState, link: Link | Links, say: Callable[[str], None], until_the_end: bool
) -> None:
    """Run until interrupted or, with `until_the_end`, until the recording or the life is over."""
    narrator = Narrator(state)
    over_since = None
    while over_since is None or time.monotonic() - over_since < 1:
        link.poll(time.monotonic())
        for line in narrator.lines(time.monotonic()):
            say(safe_text(line))
        seen = state.snapshot
        if until_the_end and seen and _is_over(seen) and over_since is None:
            over_since = time.monotonic()
        time.sleep(_STEP_S)
