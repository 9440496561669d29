"""Everything that a person can do. Keys, the key bar, the Alcove and the palette all read this."""

from collections.abc import Callable
from string import digits
from typing import NamedTuple, get_args

from bardo_proto import wire
from bardo_proto.model.log_browsing import EventKind
from bardo_proto.model.signals import SIGNALS
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.registry import MECHANISMS
from bardo_viewer.model.commands import (
    Back,
    ChangeSpeed,
    CopyClipCommand,
    CopyFocus,
    EditBookmark,
    Explain,
    Filter,
    Flip,
    GoTo,
    Inspect,
    Leap,
    NextFilter,
    NextHit,
    NextNeed,
    OpenList,
    Pause,
    Prompt,
    Quit,
    ReadEntry,
    Redraw,
    RemoveFocusedBookmark,
    Scroll,
    Search,
    Seek,
    SeekTenth,
    SetSpeed,
    Skip,
    Step,
    Suspend,
    Toggle,
    ToggleLoop,
    TogglePortal,
    ToggleSkipIdle,
    ToggleTimeline,
    Watch,
    WatchNext,
    Zoom,
)
from bardo_viewer.model.view_state import Row, View
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens.registry import SCREENS


class Action(NamedTuple):
    """An action is a command that has a name and keys."""

    command: Command
    keys: tuple[str, ...]
    summary: str
    # For the second of a pair: how the Alcove, which gives both one line, ends the first's summary.
    or_else: str | None = None


# This is an action's name, its command, its keys, and how its summary ends.
_Half = tuple[str, Command, str, str]


def _pair(verb: str, first: _Half, second: _Half) -> dict[str, Action]:
    return {
        name: Action(command, tuple(keys.split()), f"{verb} {way}", or_else)
        for (name, command, keys, way), or_else in ((first, None), (second, second[-1]))
    }


def _steps(verb: str, move: wire.Move, back_key: str, ahead_key: str) -> dict[str, Action]:
    return _pair(
        verb,
        (f"previous-{move}", Step(move, -1), back_key, "back"),
        (f"next-{move}", Step(move, 1), ahead_key, "ahead"),
    )


_OF_THE_BODY = {
    **{
        name: Action(GoTo(name), (screen.key, *screen.other_keys), screen.summary)
        for name, screen in SCREENS.items()
    },
    "portal": Action(TogglePortal(), ("p", "f4"), "Portal: first person"),
    "flip": Action(Flip(), ("tab",), "The screen's next view"),
    "numbers": Action(Inspect(), ("enter",), "The body's numbers"),
    "notes": Action(Toggle("notes"), ("O", "f2"), "Notes on the overview"),
    "read": Action(ReadEntry(), ("r",), "A decision's exact text"),
    "back": Action(Back(), ("escape",), "One level out"),
    "undistorted": Action(Toggle("undistorted"), ("x",), "No decay or distortion"),
    "motion": Action(Toggle("reduced_motion"), ("z",), "Less motion, on or off"),
    "spectral": Action(Toggle("spectral"), ("~",), "Past faces, on or off"),
    "older": Action(Scroll(1), ("down",), "Back in the history"),
    "newer": Action(Scroll(-1), ("up",), "Ahead in the history"),
    "much-older": Action(Scroll(10), ("pagedown",), "Ten entries back"),
    "much-newer": Action(Scroll(-10), ("pageup",), "Ten entries ahead"),
    "golems": Action(OpenList("golems"), ("o",), "Choose another Golem"),
    "next-golem": Action(WatchNext(), ("n",), "The next Golem"),
    "next-need": Action(NextNeed(), ("!",), "The next that needs you"),
    "palette": Action(OpenList("palette"), (":",), "Any action, by its name"),
    "redraw": Action(Redraw(), ("c-l",), "Repaint the terminal"),
    "suspend": Action(Suspend(), ("c-z",), "To the shell, for now"),
    "quit": Action(Quit(), ("q", "c-c"), "Quit"),
}
_OF_THE_PLAYER = {
    "pause": Action(Pause(), ("space",), "Pause or go on"),
    **_pair("Skip", ("rewind", Skip(-1), "left", "back"), ("forward", Skip(1), "right", "ahead")),
    **_pair(
        "Leap",
        ("leap-back", Leap(-1), "s-left", "back"),
        ("leap-ahead", Leap(1), "s-right", "ahead"),
    ),
    **_pair(
        "Play",
        ("slower", ChangeSpeed(-1), "-", "slower"),
        ("faster", ChangeSpeed(1), "+ =", "faster"),
    ),
    **_steps("One frame", "frame", ",", "."),
    **_steps("One event", "event", "<", ">"),
    **_steps("Any mark:", "notable", "[", "]"),
    **_steps("Major mark:", "turn", "{", "}"),
    **_pair(
        "To the",
        ("start", Seek("start"), "home", "start"),
        ("end", Seek("end"), "end", "end or now"),
    ),
    "tenth": Action(SeekTenth(0), tuple(digits), "Along the timeline"),
    "seek": Action(Prompt("seek"), ("j",), "Jump to a time or a tick"),
    "skip-idle": Action(ToggleSkipIdle(), ("i",), "Skip idle gaps, or not"),
    "loop": Action(ToggleLoop(), ("u",), "Loop, on or off"),
    "timeline": Action(ToggleTimeline(), ("t",), "Timeline, on or off"),
    **_pair(
        "Timeline zoom:",
        ("zoom-out", Zoom(inward=False), "(", "out"),
        ("zoom-in", Zoom(inward=True), ")", "in"),
    ),
    "search": Action(Prompt("search"), ("/",), "Search every Golem"),
    # While there is a search, n is its own.
    **_pair(
        "Hit:",
        ("previous-hit", NextHit(backward=True), "N", "previous"),
        ("next-hit", NextHit(backward=False), "", "next"),
    ),
    "filter": Action(NextFilter(), ("v",), "The log, by kind of event"),
    "copy": Action(CopyFocus(), ("y",), "Copy the event in focus"),
    "bookmark": Action(EditBookmark(), ("b",), "Bookmark, with a note"),
    "bookmarks": Action(OpenList("bookmarks"), ("B",), "List the bookmarks"),
    "unbookmark": Action(RemoveFocusedBookmark(), ("delete",), "Remove a bookmark"),
    "clip": Action(CopyClipCommand(), ("e",), "Copy a clip command"),
}
ACTIONS = _OF_THE_BODY | _OF_THE_PLAYER
COMMAND_OF_KEY = {key: action.command for action in ACTIONS.values() for key in action.keys}
COMMAND_OF_KEY |= {digit: SeekTenth(int(digit)) for digit in digits}
_SHOWN_AS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "delete": "del",
    "s-left": "shift←",
    "s-right": "shift→",
}


# The screens that the key bar offers when it has room for only a few.
_NEAREST = ("mind", "signals", "log")
_TAKES_TEXT: dict[str, Callable[[str], Command]] = {
    "seek": Seek,
    "speed": SetSpeed,
    "search": Search,
    "explain": Explain,
}


def _labels(name: str) -> list[str]:
    keys = {"tenth": ("0-9",), "next-hit": ("n",)}.get(name, ACTIONS[name].keys)
    return [_SHOWN_AS.get(key, key.replace("c-", "^")) for key in keys]


def _listed(actions: dict[str, Action]) -> list[Row]:
    rows: list[Row] = []
    for name, action in actions.items():
        if action.or_else:
            first = rows.pop()
            rows.append(
                Row(
                    f"{first.text} {_labels(name)[0].removeprefix('shift')}",
                    f"{first.note}, {action.or_else}",
                )
            )
        else:
            rows.append(Row(" ".join(_labels(name)), action.summary))
    return rows


ALL_KEYS = _listed(_OF_THE_BODY), _listed(_OF_THE_PLAYER)


def key_bar(view: View, seen: Snapshot | None) -> list[Row]:
    """Give the bar with the most useful last: where there is no room, the first ones go."""
    playback = seen.playback if seen else None
    pace = playback and (playback.paused, bool(playback.now))
    own = tuple((SCREENS[view.screen].key_bar(view) or {}).items())
    offered = tuple(name for name, screen in SCREENS.items() if not seen or screen.suits(seen))
    return _key_bar(
        view.screen, offered, own, view.undistorted, bool(view.search), bool(view.modals), pace
    )


@cached(4)
def _key_bar(
    screen: str,
    offered: tuple[str, ...],
    own: tuple[tuple[str, str], ...],
    undistorted: bool,
    searches: bool,
    has_modal: bool,
    playback: tuple[bool, bool] | None,
) -> list[Row]:
    paused, has_present = playback or (False, False)
    words = {
        "alcove": "keys",
        "palette": "actions",
        "undistorted": "distort" if undistorted else "undistort",
        "pause": "go on" if paused else "pause",
        "next-notable": "next",
        "next-hit": "next hit",
        "end": "now",
    } | {name: word for name, word in own if word}
    names = [name for name, _ in own] or _usual_bar(screen, offered, is_playback=bool(playback))
    if searches:
        names.append("next-hit")
    if has_present:
        names.append("end")
    rows = []
    for name in ["back"] if has_modal else [*names, "alcove", "quit"]:
        key = _labels(name)[0]
        command = SCREENS[screen].own_keys.get(key, ACTIONS[name].command)
        rows.append(Row(key, words.get(name, name), command))
    return rows


def _usual_bar(screen: str, offered: tuple[str, ...], is_playback: bool) -> list[str]:
    screens = [name for name in offered if name not in (screen, "alcove")]
    of_runs = [name for name in screens if SCREENS[name].is_all_text]
    further = [
        name for name in reversed(screens) if SCREENS[name].outside is None or name in of_runs
    ]
    nearer = sorted((name for name in screens if name not in further), key=_NEAREST.count)
    names = [*further, "palette", "numbers", "pause", "undistorted", "portal", *nearer]
    if is_playback:
        names = [
            *(name for name in names if name == "signals"),
            *(name for name in names if name not in ("pause", "log", "signals")),
            *("next-notable", "log", "search", "pause"),
        ]
    if "transcript" in offered:
        names = [*(name for name in names if name not in of_runs), *of_runs]
    if "hearth" in names:  # the way back is the last to go
        names.remove("hearth")
        names.insert(-1 if is_playback else len(names), "hearth")
    return names


def matching_commands(typed: str, golems: list[str]) -> list[Row]:
    """Give the names that begin with what was typed, and then any that mention it."""
    name, _, argument = typed.strip().partition(" ")
    if name in _TAKES_TEXT and argument:
        known = [one for one in SIGNALS if name == "explain" and one.startswith(argument)]
        return [Row(f"{name} {text}", "", _TAKES_TEXT[name](text)) for text in known or [argument]]
    rows = [
        Row(name, f"{_labels(name)[0]:7} {action.summary}", action.command)
        for name, action in ACTIONS.items()
        if name not in ("palette", "tenth")
    ]
    views = (one for one in MECHANISMS.values() if one.placement == "view")
    extras = [
        *(Row(one.name, one.summary, GoTo(one.name)) for one in views),
        *(Row(f"golem {name}", "Watch this Golem", Watch(name)) for name in sorted(golems)),
        *(
            Row(f"filter {kind or 'all'}", "The log, by this kind", Filter(kind))
            for kind in (None, *get_args(EventKind))
        ),
        *(Row(f"explain {name}", signal.term, Explain(name)) for name, signal in SIGNALS.items()),
    ]
    rows += [row._replace(note=f"{'':7} {row.note}") for row in extras]
    is_all_listed = 0 < len(golems) < wire.LISTED_GOLEMS
    if name == "golem" and argument and not is_all_listed and argument not in golems:
        rows.append(Row(typed.strip(), "", Watch(argument)))
    wanted = typed.strip().lower()
    found = [row for row in rows if wanted in f"{row.text} {row.note}".lower()]
    return sorted(
        found, key=lambda row: (row.text.lower() != wanted, not row.text.lower().startswith(wanted))
    )
