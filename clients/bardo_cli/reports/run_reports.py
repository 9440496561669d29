"""These put together the report on many runs, on one, and on two that are compared."""

import msgspec

from bardo_cli.output.printing import counted
from bardo_cli.output.progress import progress
from bardo_cli.output.run_json import run_json
from bardo_cli.reports import sections
from bardo_cli.reports.comparison import compared, shared_calls
from bardo_cli.reports.digest import digest_of
from bardo_cli.reports.document import Document, RunStory, Section, clock_time
from bardo_cli.reports.stories import add_bodies, story_of
from bardo_daemon.share.masked_replies import MaskedAnswers
from bardo_daemon.share.patterns import Patterns
from bardo_proto.model.runs import ListedRun
from bardo_proto.transport.client import Ask

_MOST_STORIES = 10
Figures = dict[str, object]


class RunReporter:
    """The reporter gives a document and its figures, with every text in them masked."""

    def __init__(self, ask: Ask, secrets: Patterns, form: str, since: float | None) -> None:
        self._ask = ask
        self._masked = MaskedAnswers(ask, secrets)
        self._form = form
        self._since = since

    def on_many(self, listed: list[ListedRun]) -> tuple[Document, Figures]:
        """A page also tells the stories of the runs that went wrong, or of the only one."""
        stories = []
        with progress("Adding up", len(listed)) as advance_to:
            for one in listed:
                stories.append(self._mask(story_of(self._ask, one, "none", self._since)))
                advance_to(len(stories))
        digest = digest_of(stories)
        first = self._since or min(one.run.started for one in listed)
        span = f"{clock_time(first)} to {clock_time(max(one.run.heard_at for one in listed))}"
        found = [*sections.outcomes(stories, digest), *sections.findings(digest, names_runs=True)]
        document = Document(f"Report on {counted(len(listed), 'run')}", span, found)
        if self._form == "html":
            told = [
                one for one in listed if one.run.sign in ("failed", "stuck") or len(listed) == 1
            ]
            document.stories = [*map(self._story, told[:_MOST_STORIES])]
        return document, _figures(stories) | dict(msgspec.to_builtins(digest))

    def on_one(self, listed: ListedRun) -> tuple[Document, Figures]:
        story = self._story(listed)
        digest = digest_of([story])
        summary = Section("Summary", [], rows=tuple(sections.facts(story).items()))
        found = [summary, *sections.findings(digest, names_runs=False)]
        title = story.run.title or f"Run {story.run.id}"
        document = Document(title, f"{story.name}: {story.run.status}", found, [story])
        return document, _figures([story]) | dict(msgspec.to_builtins(digest))

    def on_two(self, first: ListedRun, second: ListedRun) -> tuple[Document, Figures]:
        one, other = stories = [self._story(first), self._story(second)]
        subtitle = f"A is {one.name}, and B is {other.name}."
        document = Document("Two runs compared", subtitle, [*compared(one, other)])
        document.stories = stories if self._form == "html" else []
        shared = shared_calls(one, other)
        return document, _figures(stories) | {"diverge_at": None if shared is None else shared + 1}

    def _story(self, listed: ListedRun) -> RunStory:
        story = story_of(self._ask, listed, "whole", self._since)
        if self._form == "html":
            add_bodies(story, self._ask, self._masked)
        return self._mask(story)

    def _mask(self, story: RunStory) -> RunStory:
        golem, run, steps = self._masked.mask((story.golem, story.run, story.steps))
        return RunStory(golem, run, steps, story.bodies)


def _figures(stories: list[RunStory]) -> Figures:
    return {"runs": [run_json(story.golem, story.run) for story in stories]}
