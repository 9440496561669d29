"""The digest adds up runs: outcomes, errors, spells, waits, cost, slow tools and changed files."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from bardo_cli.reports.document import RunStory
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.runs import Tokens
from bardo_proto.model.transcript import Step


class Failure(Struct):
    """This counts one error of one tool or model, in one run."""

    run: str
    call: str
    error: str
    count: int


class StuckSpell(Struct):
    """This is a stretch without progress, and what it cost."""

    run: str
    since: str
    why: str
    seconds: float
    calls: int
    tokens: int
    cost_usd: float | None


class Wait(Struct):
    """This is one wait for a person. It has no length if it has not ended."""

    run: str
    since: str
    why: str
    seconds: float | None


class Spending(Struct):
    """This is what one project or model used. Calls of unknown price are counted apart."""

    name: str | None
    calls: int = 0
    tokens: Tokens = Tokens()
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    unpriced_calls: int = 0

    def add(self, step: Step, is_estimate: bool) -> None:
        self.calls += 1
        self.tokens = self.tokens.plus(step.tokens or Tokens())
        self.unpriced_calls += step.usd is None
        if step.usd is not None:
            self.cost_usd = round((self.cost_usd or 0.0) + step.usd, 9)
            self.cost_is_estimate |= is_estimate


class ToolTime(Struct):
    """This is the time that one tool's calls took, and where the longest was made."""

    name: str
    calls: int
    failed: int
    total_s: float
    longest_s: float
    longest_in: str


class ChangedFile(Struct):
    """This counts the edits of one file that succeeded."""

    path: str
    project: str | None
    edits: int


class Digest(Struct):
    """The digest is public as JSON. Each list has its largest first."""

    outcomes: dict[str, int]
    errors: list[Failure]
    stuck_spells: list[StuckSpell]
    waits: list[Wait]
    waited_s: float
    total: Spending
    by_project: list[Spending]
    by_model: list[Spending]
    tools: list[ToolTime]
    files_changed: list[ChangedFile]


def digest_of(stories: list[RunStory]) -> Digest:
    steps = [(story, step) for story in stories for step in story.steps]
    errors = Counter((s.name, step.name, step.error) for s, step in steps if step.error)
    waits = [
        Wait(story.name, to_iso(step.started), step.text or "", step.seconds)
        for story, step in steps
        if step.kind == "waiting"
    ]
    total = Spending(None)
    projects: dict[str | None, Spending] = {}
    models: dict[str | None, Spending] = {}
    for story, step in steps:
        if step.kind != "stuck" and (step.tokens or step.usd):
            project = projects.setdefault(story.run.project, Spending(story.run.project))
            for one in (total, project, models.setdefault(step.name, Spending(step.name))):
                one.add(step, story.run.cost_is_estimate)
    changed = Counter(
        (edit.path, story.run.project)
        for story, step in steps
        for edit in step.edits
        if step.outcome == "ok"
    )
    return Digest(
        outcomes=dict(Counter[str](story.run.status for story in stories).most_common()),
        errors=[Failure(*about, count) for about, count in errors.most_common()],
        stuck_spells=sorted(_spells(steps), key=lambda one: (one.cost_usd or 0, one.tokens))[::-1],
        waits=sorted(waits, key=lambda one: (one.seconds is not None, -(one.seconds or 0.0))),
        waited_s=sum(one.seconds or 0.0 for one in waits),
        total=total,
        by_project=sorted(projects.values(), key=_dearest),
        by_model=sorted(models.values(), key=_dearest),
        tools=sorted(_tools(steps), key=lambda one: -one.longest_s),
        files_changed=[ChangedFile(*about, count) for about, count in changed.most_common()],
    )


def _dearest(spending: Spending) -> tuple[float, int]:
    return -(spending.cost_usd or 0.0), -spending.tokens.total


def _spells(steps: list[tuple[RunStory, Step]]) -> Iterator[StuckSpell]:
    for story, step in steps:
        if step.kind == "stuck":
            about = story.name, to_iso(step.started), step.text or "", step.seconds or 0.0
            yield StuckSpell(*about, *(step.spent or (0, 0)), step.usd)


def _tools(steps: list[tuple[RunStory, Step]]) -> Iterator[ToolTime]:
    timed = defaultdict(list)
    for story, step in steps:
        if step.is_tool and step.seconds is not None:
            timed[step.name].append((step.seconds, story.name, step.has_failed))
    for name, calls in timed.items():
        longest_s, run, _ = max(calls)
        failed = sum(has_failed for _, _, has_failed in calls)
        yield ToolTime(name, len(calls), failed, sum(one[0] for one in calls), longest_s, run)
