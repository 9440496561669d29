"""A scene says how often its picture changes, so that no frame is drawn for nothing."""

from bardo_proto import wire
from bardo_proto.model.runs import ENDINGS
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.selection import selection_of
from bardo_viewer.body.scene import SETTLED_S, Scene
from bardo_viewer.body.typography import spoken_share

# By this age a marker has passed through every stage, and is only fading.
_ONSET_S = 0.7
# The mood has eased, or the colours have drained, this long after the last event.
_EASED_S = 3.0
_DRAINED_S = 8.0
# Ages are written in seconds.
_STILL = 1
_ASLEEP = 2
_WATCHFUL = 4
_LIVELY = 20
_MECHANISM = 30
_UNFOCUSED = {10: 4, 20: 4, 30: 10}


def is_performing(scene: Scene) -> bool:
    """Say whether a marker, the lead or typing is under way. They go by the viewer's own clock."""
    if scene.watermark < float("inf") or any(one.age_s < _ONSET_S for one in scene.onsets.values()):
        return True
    spoken = scene.spoken
    is_typed = spoken and not (scene.view.portal and spoken.beats is not None)
    return bool(spoken and is_typed and spoken_share(scene, spoken.entry) < 1)


def is_fading(scene: Scene) -> bool:
    """Say whether the picture moves by the viewer's clock, even if snapshots are all alike."""
    ages = [one.age_s for one in (*scene.onsets.values(), scene.spoken) if one]
    return any(age_s < SETTLED_S + _ONSET_S for age_s in ages)


def snapshots_per_s(scene: Scene, is_focused: bool) -> int:
    seen = scene.snapshot
    playback = seen.playback if seen else None
    if seen is None or (playback and playback.paused):
        return _STILL
    rate = _rate_at_one_speed(scene, seen)
    if is_fading(scene):
        rate = max(rate, _LIVELY)
    if playback and playback.speed > 1 and seen.time <= playback.end:
        rate = min(max(rate * playback.speed, _WATCHFUL), _MECHANISM)
    served = min(one for one in wire.FRAME_RATES if one >= rate)
    return served if is_focused else _UNFOCUSED.get(served, served)


def _rate_at_one_speed(scene: Scene, seen: Snapshot) -> float:
    selection = selection_of(scene)
    drawn = [one for one in selection.all if one.draw or one.distort]
    # Other Golems go on while this one rests, and so does a vision that has begun.
    goes_on = any(one.needs or one.episode for one in drawn)
    if seen.dead_s is not None and seen.dead_s < _DRAINED_S:
        return _MECHANISM
    if scene.is_stale:
        return _LIVELY if goes_on and selection.main else _STILL
    if not scene.moves or scene.view.low_bandwidth:
        return 10 if seen.quiet_s < _EASED_S or goes_on else _WATCHFUL
    if (run := scene.run) and run.is_at_rest and seen.quiet_s > _EASED_S and not selection.main:
        return _ASLEEP if run.status in ENDINGS else _WATCHFUL
    if selection.main:
        return _MECHANISM
    if scene.view.traits.is_all_text:
        return _WATCHFUL
    return _LIVELY if drawn or scene.frailty.glitches_per_s else scene.steps_per_s
