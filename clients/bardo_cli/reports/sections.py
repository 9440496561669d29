"""The figures of a digest, and of one run, are put into sections here."""

from collections.abc import Iterable, Iterator

from bardo_cli.output.printing import counted
from bardo_cli.reports.digest import Digest, Spending
from bardo_cli.reports.document import RunStory, Section, clock_time
from bardo_proto.model.run_formatting import (
    caveat_words,
    context_words,
    cost_words,
    count_words,
    dollar_words,
    span_words,
)

_MOST_ROWS = 20
_MOST_RUNS = 200
_WORST_FIRST = ("waiting", "failed", "stuck", "lost", "working", "interrupted", "done")


def by_need(stories: Iterable[RunStory]) -> list[RunStory]:
    return sorted(stories, key=lambda story: _WORST_FIRST.index(story.run.sign))


def _table(
    title: str,
    headings: str,
    rows: Iterable[tuple[str, ...]],
    *sentences: str,
    most: int = _MOST_ROWS,
) -> Iterator[Section]:
    if listed := tuple(rows):
        left_out = [f"The first {most} of {len(listed):,} are listed; --json has them all."]
        said = [*sentences, *left_out * (len(listed) > most)]
        yield Section(title, said, tuple(headings.split(", ")), listed[:most])


def outcomes(stories: list[RunStory], digest: Digest) -> Iterator[Section]:
    counts = ", ".join(f"{count:,} {status}" for status, count in digest.outcomes.items())
    rows = (
        (
            one.name,
            one.run.status,
            cost_words(one.run) or "-",
            context_words(one.run) or "-",
            _why(one),
        )
        for one in by_need(stories)
    )
    sentence = f"{counted(len(stories), 'run')}: {counts}."
    return _table("Outcomes", "Run, Status, Cost, Context, Why", rows, sentence, most=_MOST_RUNS)


def _why(story: RunStory) -> str:
    run = story.run
    is_blamed = run.status == "failed" and run.failed_at
    return f"{run.why} (at {run.failed_at})" if is_blamed else run.why


def facts(story: RunStory) -> dict[str, str]:
    run = story.run
    tokens = run.tokens
    found = {
        "Run": story.name,
        "Task": run.title,
        "Status": run.status,
        "Why": _why(story),
        "Project": run.project,
        "Started": clock_time(run.started),
        "Took": span_words((run.ended or run.heard_at) - run.started),
        "Tool calls": f"{run.calls:,}, of which {run.failed_calls:,} failed",
        "Tokens": tokens and f"{tokens.total:,}, of which {tokens.output:,} are output",
        "Cost": cost_words(run),
        "Context": context_words(run),
        "Caveat": caveat_words(run),
    }
    return {name: value for name, value in found.items() if isinstance(value, str)}


def findings(digest: Digest, names_runs: bool) -> Iterator[Section]:
    """Give the sections that have something to say. One run's need not name it in each row."""
    for section in _findings(digest):
        if names_runs or "Run" not in section.headings:
            yield section
        else:
            at = section.headings.index("Run")
            cut = [(*row[:at], *row[at + 1 :]) for row in (section.headings, *section.rows)]
            yield section._replace(headings=cut[0], rows=tuple(cut[1:]))


def _findings(digest: Digest) -> Iterator[Section]:
    errors = ((one.run, one.call, f"{one.count:,}", one.error) for one in digest.errors)
    yield from _table("Errors", "Run, Call, Times, Error", errors)
    spells = (
        (
            one.run,
            span_words(one.seconds),
            f"{one.calls:,}",
            _spent(one.cost_usd, one.tokens),
            one.why,
        )
        for one in digest.stuck_spells
    )
    yield from _table("Stuck spells", "Run, Lasted, Calls, Cost, Evidence", spells)
    waits = (
        (one.run, "not answered" if one.seconds is None else span_words(one.seconds), one.why)
        for one in digest.waits
    )
    waited = f"The waits that ended took {span_words(digest.waited_s)} in all."
    yield from _table("Waiting for a person", "Run, Waited, For", waits, waited)
    total = digest.total
    spent = [f"{total.tokens.total:,} tokens cost {_cost(total)} in all."]
    spent += ["A ~ marks an estimate from a table of prices."] * total.cost_is_estimate
    spent += [f"{counted(total.unpriced_calls, 'call')} had no known price."] * bool(
        total.unpriced_calls
    )
    figures = "Input, Cache read, Cache write, Output, Cost"
    yield from _table("Cost by model", f"Model, {figures}", map(_spending, digest.by_model), *spent)
    if any(one.name for one in digest.by_project):
        yield from _table(
            "Cost by project", f"Project, {figures}", map(_spending, digest.by_project)
        )
    tools = (
        (
            one.name,
            span_words(one.longest_s),
            span_words(one.total_s),
            f"{one.calls:,}",
            one.longest_in,
        )
        for one in digest.tools
    )
    yield from _table("Slowest tools", "Tool, Longest, In all, Calls, Run", tools, most=10)
    files = ((f"{one.edits:,}", one.project or "-", one.path) for one in digest.files_changed)
    yield from _table("Files changed", "Edits, Project, File", files, most=50)


def _spent(usd: float | None, tokens: int) -> str:
    return dollar_words(usd) if usd else f"{count_words(tokens)} tokens"


def _cost(spending: Spending) -> str:
    if spending.cost_usd is None:
        return "unknown"
    return "~" * spending.cost_is_estimate + dollar_words(spending.cost_usd)


def _spending(spending: Spending) -> tuple[str, ...]:
    tokens = spending.tokens
    counts = tokens.input, tokens.cache_read, tokens.cache_write, tokens.output
    return spending.name or "(none)", *map(count_words, counts), _cost(spending)
