"""A run's story is fetched here: its steps, and pictures of the body at its turning points."""

from typing import Literal

from msgspec.structs import replace

from bardo_cli.reports.document import RunStory, clock_time
from bardo_daemon.share.masked_replies import MaskedAnswers
from bardo_proto import wire
from bardo_proto.model.cues import Decision
from bardo_proto.model.runs import ListedRun
from bardo_proto.model.transcript import Step
from bardo_proto.transport.client import Ask, expect

_PAGE = 500
_MOST_BODIES = 6
_BODY_SIZE = 68, 20
# The face has changed by this long after an event.
_SETTLES_S = 2.0


def story_of(
    ask: Ask, listed: ListedRun, text: Literal["none", "whole"], since: float | None
) -> RunStory:
    """Leave out the steps that were over before `since`."""
    query = wire.GetTranscript(listed.golem, listed.run.id, limit=_PAGE, onward=True, text=text)
    steps: list[Step] = []
    while True:
        page = expect(wire.Transcript, ask(query))
        steps += (one for one in page.steps if one.started + (one.seconds or 0) >= (since or 0))
        if not (page.more_after and page.steps):
            return RunStory(listed.golem, listed.run, steps)
        query = replace(query, around=page.steps[-1].key)


def turning_points(steps: list[Step]) -> list[tuple[str, Step]]:
    """Give the first time that each kind of thing happened, and how the run was left."""
    found: dict[str, Step] = {}
    failed: set[str] = set()
    for step in steps:
        if step.kind == "stuck":
            found.setdefault("It was stuck", step)
        elif step.kind == "waiting":
            found.setdefault("It waited for a person", step)
        elif step.kind != "ending" and step.has_failed:
            found.setdefault("A call failed", step)
            failed.add(step.name)
        elif step.is_tool and step.name in failed and (step.pleasure or 0.0) > 0:
            found.setdefault("What had failed succeeded", step)
        elif step.kind in ("model", "call") and not found:
            found["It began"] = step
    points = [*found.items()][: _MOST_BODIES - 1]
    if steps and all(step is not steps[-1] for _, step in points):
        points.append(
            ("It ended" if steps[-1].kind == "ending" else "It was last heard", steps[-1])
        )
    return sorted(points, key=lambda point: point[1].position)


def add_bodies(story: RunStory, ask: Ask, masked: MaskedAnswers) -> None:
    """Give it the story before it is masked, since the daemon knows only the real names."""
    from bardo_viewer.frontends.single_frame import draw_still
    from bardo_viewer.model.preferences import Preferences

    own = {step.position for step in story.steps}

    def ask_within(query: wire.AnyQuery) -> wire.AnyReply:
        """The Golem's history also has words of other runs, and from before the range."""
        reply = masked.ask(query)
        if not isinstance(reply, wire.History):
            return reply
        said = (cue for cue in reply.cues if isinstance(cue, Decision) and cue.position in own)
        return replace(reply, cues=[replace(cue, follows=()) for cue in said], more=False)

    for caption, step in turning_points(story.steps):
        state = ask(wire.GetState(story.golem, step.time + _SETTLES_S, step.position))
        then = ask(
            wire.GetTranscript(story.golem, story.run.id, step.position, limit=1, text="none")
        )
        if isinstance(state, wire.State) and isinstance(then, wire.Transcript):
            seen = masked.mask(replace(state.snapshot, run=then.run or state.snapshot.run))
            wanted = Preferences(undistorted=True)
            canvas = draw_still(ask_within, seen, _BODY_SIZE, wanted, hold_back_text=False)
            story.bodies.append((f"{caption}, {clock_time(step.time)[11:]}", canvas))
