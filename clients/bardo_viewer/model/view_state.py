"""What this viewer is looking at. None of it concerns the Golem, or any other viewer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bardo_proto import wire
from bardo_proto.model.log_browsing import EventKind
from bardo_proto.model.signals import SIGNALS
from bardo_viewer.model.commands import TextCommand
from bardo_viewer.model.run_views import RosterView, RunName, TranscriptView
from bardo_viewer.model.screen_traits import ScreenTraits
from bardo_viewer.paint.hotspots import Command

ModalKind = Literal[
    "readings",
    "page",
    "entry",
    "event",
    "golems",
    "bookmarks",
    "palette",
    "search",
    "seek",
    "note",
    # Typed in place, on the screen that it filters.
    "sift",
]
# Those that take typing.
PROMPTS: tuple[ModalKind, ...] = ("palette", "search", "seek", "note", "sift")


class Row(NamedTuple):
    """A row is a line in a modal or the key bar. Choosing it runs its `command`."""

    text: str
    note: str = ""
    command: Command | None = None


class Epigraph(NamedTuple):
    """This says which screen's epigraph is showing, and since when."""

    screen: str
    since: float
    turn: int


class VisitOrigin(NamedTuple):
    """This is where Esc leads back to, from the screen on which a visit began."""

    screen: str
    facet: str | None
    pick: str | None
    entered: str = "hearth"
    run: RunName | None = None


@dataclass(eq=False)
class Dive:
    """A dive is a page of the deep dive. Its moment is that of the first page in its chain."""

    link: str
    at: float
    through: int
    answer: wire.Reply | None = None
    # As last laid out: for each stop of the cursor, how many links it has reached.
    reached: tuple[int, ...] = ()


@dataclass
class Modal:
    """A modal is one open box, with its cursor."""

    kind: ModalKind
    # What it is about or, in a prompt, what has been typed.
    subject: str = ""
    cursor: int = 0
    # The command that a prompt's text completes.
    command: TextCommand | None = None
    dive: Dive | None = None


@dataclass
class View:
    """The view is what this viewer is looking at."""

    screens: Mapping[str, ScreenTraits] = field(repr=False)
    screen: str = "hearth"
    other_side: bool = False
    portal: bool = False
    undistorted: bool = False
    reduced_motion: bool = False
    low_bandwidth: bool = False
    in_ascii: bool = False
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
    searches_everywhere: bool = True
    # This is the position of the search's last hit.
    hit: int | None = None
    roster: RosterView = field(default_factory=RosterView)
    transcript: TranscriptView = field(default_factory=TranscriptView)
    # This run was chosen in the roster, and need not be the one that the body shows.
    run: RunName | None = None
    # The one chosen on the Signals screen, and whether the overview has its notes.
    signal: str = next(iter(SIGNALS))
    notes: bool = False
    # The Atlas's view of this screen, the choice selected in it, and its mechanisms' own settings.
    facet: str | None = None
    pick: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    # When the episode began that each mechanism was skipped in.
    skipped: dict[str, float] = field(default_factory=dict)
    epigraph: Epigraph | None = None

    # Where the key for the ambient screen leads back to.
    came_from: str = "hearth"
    visits: list[VisitOrigin] = field(default_factory=list)

    @property
    def traits(self) -> ScreenTraits:
        return self.screens[self.screen]

    @property
    def place(self) -> str:
        """This is a screen, one of the Atlas's views, or a screen from within such as
        `mind/inside`.
        """
        is_inside = self.first_person and self.traits.has_first_person
        return self.facet or (f"{self.screen}/inside" if is_inside else self.screen)

    def go_to(self, screen: str, facet: str | None = None) -> None:
        if self.screens[screen].is_ambient and not self.traits.is_ambient:
            self.came_from = self.facet or self.screen
        self.screen = screen
        self.facet = facet
        self.other_side = False
        self.modals = []
        self.scrolled_to = None
        self.selected = None
        self.help_from = 0
        self.pick = None

    @property
    def first_person(self) -> bool:
        if self.traits.lists_signals:  # the Portal never shows its numbers
            return self.portal or self.other_side
        return self.portal != self.other_side

    @property
    def lists_signals(self) -> bool:
        return self.traits.lists_signals and not self.first_person

    @property
    def shows_whole_body(self) -> bool:
        return self.traits.is_home and not self.first_person

    @property
    def typed_filter(self) -> str | None:
        return next((modal.subject for modal in self.modals if modal.kind == "sift"), None)

    def end_visit(self) -> None:
        self.screen, self.facet, self.pick, _, self.run = self.visits.pop()

    def open(self, modal: Modal) -> None:
        if not (self.modals and self.modals[-1].kind == modal.kind):
            self.modals.append(modal)
