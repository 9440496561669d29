"""The creature carries itself by its run's status."""

from bardo_proto.model.runs import Run
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.scene import Scene

# An overdue call's tension is full at this many times its limit.
_FULL_TENSION = 4.0


def pose_for(scene: Scene, run: Run) -> None:
    bearing = scene.bearing
    manner = scene.manner
    if run.status == "waiting":
        bearing.stares = True
        bearing.may_blink = False
        bearing.posture["manner"] = manner._replace(size=1.08, squat=1.0, sway=0.1, sink=-0.1)
    elif run.status in ("done", "interrupted") and scene.mood.pleasure > -0.25:
        bearing.lids = 0.3 if scene.feels("joy") > 0.5 else 1.0
        bearing.posture["manner"] = manner._replace(squat=1.15, sink=0.5, sway=0.3, spread=0.8)
    elif run.status == "working" and run.open:
        late = max((scene.time - call.since) / call.overdue_s for call in run.open)
        if tension := coarse(min(max(late - 1, 0) / (_FULL_TENSION - 1), 1), 8):
            tight = {"tremble": 2 * tension, "size": manner.size - 0.1 * tension, "spread": 0.4}
            bearing.posture["manner"] = manner._replace(**tight)
