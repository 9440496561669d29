"""What this viewer is looking at. None of it concerns the Golem, or any other viewer."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bardo_proto.browsing import EventKind

ModalKind = Literal[
    "readings",
    "meaning",
    "entry",
    "event",
    "golems",
    "bookmarks",
    "palette",
    "search",
    "seek",
    "note",
]
# Those that take typing.
PROMPTS: tuple[ModalKind, ...] = ("palette", "search", "seek", "note")


class Row(NamedTuple):
    """A line in a modal or the key bar. Choosing it runs its `command`."""

    text: str
    note: str = ""
    command: str | None = None


@dataclass
class Modal:
    kind: ModalKind
    # What it is about or, in a prompt, what has been typed.
    subject: str = ""
    cursor: int = 0
    # The command that a prompt's text completes.
    command: str = ""


@dataclass
class View:
    screen: str = "hearth"
    other_side: bool = False
    portal: bool = False
    undistorted: bool = False
    reduced_motion: bool = False
    spectral: bool = True
    scrolled_to: int | None = None
    help_from: int = 0
    modals: list[Modal] = field(default_factory=list)
    # None shows the timeline in a playback, and not live.
    timeline: bool | None = None
    # The stretch that the timeline is zoomed in on.
    window: tuple[float, float] | None = None
    # On the log screen: the cursor's position, unless it follows the newest; and the filter.
    selected: int | None = None
    kind: EventKind | None = None
    search: str | None = None
    on_a_hit: bool = False

    @property
    def first_person(self) -> bool:
        return self.portal != self.other_side
