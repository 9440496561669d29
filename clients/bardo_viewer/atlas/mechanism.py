"""What a mechanism of the Atlas declares about itself."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

from bardo_proto.model.atlas.panel_base import Content
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.model.commands import Explain, Inspect
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.hotspots import Command

Draw = Callable[[Canvas, Scene, Particles], None]
# It sees each command first, and gives another to run instead, or None to let it pass.
Intercept = Callable[[Scene, Command], Command | None]


class Rank(IntEnum):
    """A rank is one of the four render priorities. A critical mechanism has the frame to itself."""

    CRITICAL = 0
    AMBIENT = 1
    TRIGGERED = 2
    BACKGROUND = 3


# content: its screen's first view. view: one that Tab reaches. over: on top of the content.
# instead: in the content's place. whole: in place of all but the decision, markers and ground.
Placement = Literal["content", "view", "over", "instead", "whole"]


class Choice(NamedTuple):
    """A choice is selected by the arrows, or by a click. Enter runs its command."""

    key: str
    command: Command


class Mechanism(NamedTuple):
    """A mechanism declares where and when it shows, what it needs, and how it draws."""

    # Also its command in the palette if it is a view, and what `explain` knows it by.
    name: str
    summary: str
    rank: Rank
    placement: Placement
    # The views that it shows in, as `View.place` names them. None is wherever the body distorts.
    places: tuple[str, ...] | None
    draw: Draw | None = None
    # It shows only while this episode is under way and for `outro_s` after, unless it is skipped.
    episode: str | None = None
    outro_s: float = 0.0
    # Any further condition for showing.
    shows: Callable[[Scene], bool] | None = None
    needs: tuple[type[Content], ...] = ()
    # Sets `scene.bearing`, before anything is drawn.
    bend: Callable[[Scene], None] | None = None
    # A pass over the finished frame. It leaves URGENT cells their glyphs, and SPARED cells alone.
    distort: Callable[[Canvas, Scene], None] | None = None
    choices: Callable[[Scene], list[Choice]] | None = None
    intercept: Intercept | None = None
    # For the key bar.
    hints: tuple[Row, ...] = ()
    # With this, asking for any screen skips its episode.
    yields_to_screens: bool = False
    # It takes the whole frame for as long as it is wanted, and not as a passing vision.
    is_lasting: bool = False


def explaining(name: str) -> Intercept:
    """Make an `intercept` by which Enter, with nothing selected, opens the account of this name."""

    def intercept(scene: Scene, command: Command) -> Command | None:
        is_plain_enter = command == Inspect() and scene.view.pick is None
        return Explain(name) if is_plain_enter else None

    return intercept


def draw_waiting(canvas: Canvas, scene: Scene, area: Rect, words: str) -> None:
    lines = fitted(words, area.width, area.height)
    y = area.y + (area.height - len(lines)) // 2
    draw_lines(canvas, area.x + area.width // 2, y, lines, scene.tones.text, centred=True)


def account_on_enter(
    scene: Scene, command: Command, name: str, choices: Iterable[Choice] = ()
) -> Command | None:
    """Serve a mechanism's `intercept`: with nothing selected, Enter explains the whole."""
    is_bare = isinstance(command, Inspect) and all(one.key != scene.view.pick for one in choices)
    return Explain(name) if is_bare else None
