"""A document is written here for a terminal. Its stories give each step one line or a few."""

import textwrap
from collections.abc import Iterator

from bardo_cli.output.tables import table_lines
from bardo_cli.reports.document import Document, RunStory
from bardo_cli.reports.step_words import heading_of
from bardo_proto.text import safe_text


def lines_of(document: Document, columns: int | None) -> Iterator[str]:
    """Give it the `columns` of a terminal, or None for a file."""
    yield document.title
    yield document.subtitle
    for section in document.sections:
        yield from ("", section.title)
        for sentence in section.sentences:
            yield from textwrap.wrap(sentence, columns or 96)
        if section.rows:
            headings = [heading.upper() for heading in section.headings]
            yield from table_lines(headings, section.rows, columns, widest=48, wraps=True)
    for story in document.stories:
        yield from ("", f"Transcript of {story.name}")
        yield from _steps(story, columns or 200)


def _steps(story: RunStory, columns: int) -> Iterator[str]:
    for step in story.steps:
        indent = "  " * step.depth
        yield safe_text(indent + heading_of(step), columns)
        words = step.text if step.kind in ("prompt", "model") else None
        for line in (words or step.error or "").strip().splitlines():
            yield f"{indent}    {line.expandtabs(4)}"
