"""A document is written here as one HTML page, which holds no script and makes no request."""

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from bardo_cli.reports import pictures
from bardo_cli.reports.document import Document, RunStory, clock_time
from bardo_cli.reports.step_words import figures_of, label_of
from bardo_proto.model.run_formatting import span_words
from bardo_proto.model.transcript import Step, waterfall
from bardo_proto.text import safe_lines

_MOST_CHARS = 20_000
# With no links, images or HTML, a reply can only be words, lists, tables and code.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_MARKDOWN.disable(["image", "link", "autolink", "reference", "entity"])


def page_of(document: Document) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bardo_cli.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: safe_lines(value.expandtabs(4)) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cut": _cut, "reply": _reply, "clock": clock_time}
    environment.filters |= {
        "label": label_of,
        "figures": figures_of,
        "bars": _bars,
        "span": span_words,
    }
    return environment.get_template("page.html.jinja").render(document=document, pictures=pictures)


def _cut(text: str) -> str:
    left_out = len(text) - _MOST_CHARS
    return text if left_out <= 0 else f"{text[:_MOST_CHARS]}\n[{left_out:,} more characters]"


def _reply(text: str) -> Markup:
    return Markup(_MARKDOWN.render(safe_lines(_cut(text).expandtabs(4))))


def _bars(story: RunStory) -> list[tuple[Step, tuple[float, float]]]:
    return [*zip(story.steps, waterfall(story.steps, story.run.heard_at), strict=True)]
