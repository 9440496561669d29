"""A document is a report before it has a format. None of its text is escaped yet."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from bardo_proto.model.runs import Run
from bardo_proto.model.transcript import Step

if TYPE_CHECKING:
    from bardo_viewer.paint.canvas import Canvas


class Section(NamedTuple):
    """A section has sentences and a table. A table with no headings is a list of facts."""

    title: str
    sentences: list[str]
    headings: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


@dataclass
class RunStory:
    """A story is one run with its steps, and the body at its turning points."""

    golem: str
    run: Run
    steps: list[Step]
    bodies: list[tuple[str, "Canvas"]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.golem}/{self.run.id}"


@dataclass
class Document:
    """A document has its sections, and then each of its stories in full."""

    title: str
    subtitle: str
    sections: list[Section] = field(default_factory=list)
    stories: list[RunStory] = field(default_factory=list)
    # This is text that is already laid out in columns.
    laid_out: str = ""


def clock_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
