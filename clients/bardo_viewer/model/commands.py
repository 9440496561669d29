"""Every command that a key, a click or the palette can give."""

from typing import Literal

from bardo_proto import wire
from bardo_proto.model.log_browsing import EventKind
from bardo_proto.model.transcript import StepKey
from bardo_viewer.paint.hotspots import Command

Direction = Literal[-1, 1]


class Nothing(Command, frozen=True):
    """This does nothing, and keeps a click or a key from what lies behind it."""


class GoTo(Command, frozen=True):
    """This shows a screen, or one of the Atlas's views."""

    place: str


class TogglePortal(Command, frozen=True):
    """This goes into the first person, or out of it."""


class Flip(Command, frozen=True):
    """This shows the screen's next view."""


class Back(Command, frozen=True):
    """This goes one level out."""


class Scroll(Command, frozen=True):
    """This moves the cursor, towards older entries if `steps` is positive."""

    steps: int


class Toggle(Command, frozen=True):
    """This turns one of the view's settings on or off."""

    setting: Literal["undistorted", "reduced_motion", "spectral", "notes"]


class Inspect(Command, frozen=True):
    """This opens what is selected, or else the numbers behind a zone or the whole body."""

    zone: str = ""


class Pick(Command, frozen=True):
    """This selects one of a mechanism's choices, or opens it if it is selected already."""

    key: str


class PickNearest(Command, frozen=True):
    """This selects the Golem that is nearest to a cell of the World's map."""

    x: int
    y: int


class PickSignal(Command, frozen=True):
    """This selects a signal on the Signals screen."""

    name: str


class Explain(Command, frozen=True):
    """This opens a page of the deep dive."""

    link: str


class OpenList(Command, frozen=True):
    """This opens a modal that lists things to choose from."""

    kind: Literal["golems", "palette", "bookmarks"]


class ChooseRow(Command, frozen=True):
    """This chooses a row of the topmost modal."""

    index: int


class ReadEntry(Command, frozen=True):
    """This opens the exact text of an entry, by default the one in focus."""

    entry: int | None = None


class Visit(Command, frozen=True):
    """This goes into a Golem's body until Esc: at this moment, or in a replay from `at`."""

    golem: str
    at: float | None = None
    # The replay opens paused, at this row if several have its time.
    paused: bool = False
    position: int | None = None
    screen: str = "hearth"
    run: str | None = None


class SelectRun(Command, frozen=True):
    """This selects a row of the roster, or goes into it if it is selected already."""

    golem: str
    run: str | None


class OpenRun(Command, frozen=True):
    """This goes into the roster's selected row, on one of the screens."""

    screen: str


class NextNeed(Command, frozen=True):
    """This goes to the next run that needs a person."""


class SortRoster(Command, frozen=True):
    """This sorts the roster by its next key."""


class GroupRoster(Command, frozen=True):
    """This groups the roster by project, or stops doing so."""


class AskForFilter(Command, frozen=True):
    """This asks for the words that the roster's rows must hold."""


class FilterRoster(Command, frozen=True):
    """This narrows the roster to the rows that hold some words."""

    text: str = ""


class SelectLine(Command, frozen=True):
    """This puts the cursor on a line of the transcript, or opens it if it is there already."""

    step: StepKey
    line: int


class OpenStep(Command, frozen=True):
    """This unfolds the call in focus or, if there is nothing to unfold, goes to its moment."""


class GoToStep(Command, frozen=True):
    """This shows the body at the moment of the step in focus."""


class ToggleTimeline(Command, frozen=True):
    """This shows or hides the timeline."""


class Zoom(Command, frozen=True):
    """This narrows or widens the timeline's stretch."""

    inward: bool


class Filter(Command, frozen=True):
    """This shows the log's events of one kind, or of all."""

    kind: EventKind | None


class NextFilter(Command, frozen=True):
    """This shows the log's events of the next kind."""


class OpenEvent(Command, frozen=True):
    """This opens an event, by default the one in focus."""

    position: int | None = None


class JumpToFocus(Command, frozen=True):
    """This moves the playback to the event in focus."""


class CopyFocus(Command, frozen=True):
    """This copies the event in focus."""


class EditBookmark(Command, frozen=True):
    """This asks for the note of a bookmark at the event in focus."""


class RemoveFocusedBookmark(Command, frozen=True):
    """This removes the bookmark in focus."""


class Prompt(Command, frozen=True):
    """This asks for text to search for, or for a time to go to."""

    kind: Literal["search", "seek"]


class Search(Command, frozen=True):
    """This begins a search of the whole log."""

    text: str = ""


class Sift(Command, frozen=True):
    """This narrows the Grimoire to the entries that hold some text."""

    text: str = ""


class Quit(Command, frozen=True):
    """This ends the viewer."""


class Suspend(Command, frozen=True):
    """This stops the viewer, as the shell's Ctrl-Z would."""


class Redraw(Command, frozen=True):
    """This repaints the whole terminal."""


class Watch(Command, frozen=True):
    """This turns the link to another Golem."""

    golem: str


class WatchNext(Command, frozen=True):
    """This turns the link to the next Golem."""


class BeginVisit(Command, frozen=True):
    """This turns the link to a visited Golem, and keeps the way back."""

    visit: Visit


class EndVisit(Command, frozen=True):
    """This turns the link back to where the last visit began."""


class PlaybackCommand(Command, frozen=True):
    """A playback command needs the daemon's answer, so it waits for those before it."""


class Pause(PlaybackCommand, frozen=True):
    """This pauses, or goes on."""


class Step(PlaybackCommand, frozen=True):
    """This moves by one frame, event or mark."""

    move: wire.Move
    direction: Direction


class Skip(PlaybackCommand, frozen=True):
    """This moves by ten seconds of playing."""

    direction: Direction


class Leap(PlaybackCommand, frozen=True):
    """This moves by a share of the timeline's stretch."""

    direction: Direction


class ChangeSpeed(PlaybackCommand, frozen=True):
    """This plays at the next speed up or down."""

    direction: Direction


class SetSpeed(PlaybackCommand, frozen=True):
    """This plays at a speed that has been typed."""

    text: str


class ToggleSkipIdle(PlaybackCommand, frozen=True):
    """This skips idle gaps, or plays them."""


class ToggleLoop(PlaybackCommand, frozen=True):
    """This loops over the timeline's stretch, or stops doing so."""


class SeekTenth(PlaybackCommand, frozen=True):
    """This goes so many tenths along the timeline."""

    tenths: int


class Seek(PlaybackCommand, frozen=True):
    """This goes to a time or a tick that has been typed."""

    text: str = ""


class SeekEvent(PlaybackCommand, frozen=True):
    """This pauses at an event."""

    time: float
    position: int


class SeekColumn(PlaybackCommand, frozen=True):
    """This goes to what one track of the timeline draws in a column."""

    track: str
    column: int = 0


class FirstHit(PlaybackCommand, frozen=True):
    """This goes to a new search's first hit."""

    text: str


class NextHit(PlaybackCommand, frozen=True):
    """This goes to the search's next or previous hit."""

    backward: bool


class FindInRun(PlaybackCommand, frozen=True):
    """This moves the transcript's cursor to the next step of a kind."""

    what: Literal["failure", "spell", "slowest"]
    backward: bool = False


class SetBookmark(PlaybackCommand, frozen=True):
    """This bookmarks an event, with a note."""

    time: float
    position: int
    text: str = ""


class RemoveBookmark(PlaybackCommand, frozen=True):
    """This removes an event's bookmark."""

    time: float
    position: int


class CopyEvent(PlaybackCommand, frozen=True):
    """This copies an event's raw text."""

    position: int


class CopyClipCommand(PlaybackCommand, frozen=True):
    """This copies a `bardo clip` command for the stretch in view."""


# What is typed in a prompt becomes the `text` of one of these.
TextCommand = Search | Seek | SetBookmark | Sift | FilterRoster
