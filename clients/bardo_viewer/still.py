"""One moment of a log as one frame, by the same stage that a live viewer uses."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.client import Ask, expect
from bardo_proto.cues import LISTED, Cue
from bardo_proto.snapshot import Snapshot
from bardo_viewer.body.scene import Connection
from bardo_viewer.controls import Controls
from bardo_viewer.link import PAGE
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.preferences import Preferences
from bardo_viewer.stage import Stage

# No onset is still visible after this long, so older cues need no performing.
_PERFORMED_S = 3.0
_FRAME_S = 1 / 60
_TYPED_WITHIN_S = 0.4


def draw_still(
    ask: Ask,
    snapshot: Snapshot,
    size: tuple[int, int],
    preferences: Preferences,
    keys: Iterable[str] = (),
    hold_back_text: bool = True,
) -> Canvas:
    """The last seconds are performed on the log's own clock, as a viewer at 1× would show them.

    Without `hold_back_text`, a decision that would still be waiting is listed instead.
    """

    def history(**page: object) -> wire.History:
        query = wire.GetHistory(snapshot.golem, snapshot.time, limit=PAGE)
        return expect(wire.History, ask(replace(query, **page)))

    stage, backlog = Stage(preferences), history(kinds=LISTED)
    stage.snapshot, stage.connection = snapshot, Connection("up")
    _perform(stage, history().cues, snapshot.time)
    spoken = stage.lead.spoken
    is_speaking = stage.lead.watermark < math.inf or (spoken and -spoken[1] < _TYPED_WITHIN_S)
    if is_speaking and not hold_back_text:
        stage.start_over()
    stage.list_backlog(backlog.cues, backlog.more)
    stage.chart = expect(wire.Chart, ask(wire.GetChart(snapshot.golem, snapshot.time)))
    stage.golems = expect(wire.Status, ask(wire.GetStatus())).golems
    controls = Controls(stage)
    for key in keys:
        controls.press(key)
        while stage.wants_older:
            older = history(kinds=LISTED, before=stage.history.oldest)
            stage.list_older(older.cues, older.more)
    return stage.frame(0.0, *size)


def _perform(stage: Stage, cues: list[Cue], until: float) -> None:
    """Ends at the viewer's time 0."""
    upcoming = [cue for cue in reversed(cues) if until - cue.began < _PERFORMED_S]
    for frames_left in range(round(_PERFORMED_S / _FRAME_S), -1, -1):
        now = -frames_left * _FRAME_S
        while upcoming and upcoming[-1].began - until <= now:
            stage.receive(upcoming.pop(), now)
        stage.lead.step(now)
