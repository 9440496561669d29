"""A document is written here as Markdown, in which none of the agent's text is markup."""

import re
from collections.abc import Iterator, Sequence

from bardo_cli.reports.document import Document, RunStory
from bardo_cli.reports.step_words import heading_of

_MARKUP = re.compile(r"[\\`*_\[\]<>|#!~&$@]|(?<=\w):(?=//)|(?<=www)\.|^[-+=]|^\d+[.)]")
_MOST_CHARS = 10_000


def lines_of(document: Document) -> Iterator[str]:
    yield from (f"# {_plain(document.title)}", "", _plain(document.subtitle))
    yield from _fenced(document.laid_out, most=None)
    for section in document.sections:
        yield from ("", f"## {_plain(section.title)}")
        if section.sentences:
            yield from ("", " ".join(map(_plain, section.sentences)))
        if section.rows:
            headings = section.headings or ("",) * len(section.rows[0])
            yield from ("", _row(headings), "|---" * len(headings) + "|", *map(_row, section.rows))
    for story in document.stories:
        yield from _transcript(story)


def _transcript(story: RunStory) -> Iterator[str]:
    yield from ("", f"## Transcript of {_plain(story.name)}")
    for step in story.steps:
        yield from ("", f"{'↳ ' * step.depth}**{_plain(heading_of(step))}**")
        yield from _fenced(step.text if step.kind in ("prompt", "model") else None)
        for edit in step.edits:
            yield from _fenced(edit.diff, "diff")
        for text in dict.fromkeys([None if step.edits else step.input, step.error, step.output]):
            yield from _fenced(text)


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", " ".join(text.split()))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_plain, cells))} |"


def _fenced(text: str | None, language: str = "text", most: int | None = _MOST_CHARS) -> list[str]:
    if not text:
        return []
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    cut = [f"[{len(text) - most:,} more characters]"] if most and len(text) > most else []
    return ["", fence + language, *text[:most].expandtabs(4).splitlines(), *cut, fence]
