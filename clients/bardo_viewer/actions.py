"""Everything that a person can do. Keys, the key bar, the Alcove and the palette all read this."""

from typing import NamedTuple

from bardo_viewer.body.scene import Scene
from bardo_viewer.screens import SCREENS
from bardo_viewer.view import Row, View


class Action(NamedTuple):
    keys: tuple[str, ...]
    summary: str
    only_in_replay: bool = False


ACTIONS = {
    **{name: Action((screen.key,), screen.summary) for name, screen in SCREENS.items()},
    "portal": Action(("p", "f4"), "Portal: first person"),
    "flip": Action(("tab",), "The screen's other view"),
    "numbers": Action(("enter",), "The body's numbers"),
    "read": Action(("r",), "A decision's exact text"),
    "back": Action(("escape",), "One level out"),
    "undistorted": Action(("x",), "No decay or distortion"),
    "motion": Action(("z",), "Less motion, on or off"),
    "spectral": Action(("~",), "Past faces, on or off"),
    "older": Action(("down",), "Back in the history"),
    "newer": Action(("up",), "Ahead in the history"),
    "much-older": Action(("pagedown",), "Ten entries back"),
    "much-newer": Action(("pageup",), "Ten entries ahead"),
    "golems": Action(("o",), "Choose another Golem"),
    "next-golem": Action(("n",), "The next Golem"),
    "pause": Action(("space",), "Pause or go on", only_in_replay=True),
    "rewind": Action(("left",), "Skip back", only_in_replay=True),
    "forward": Action(("right",), "Skip ahead", only_in_replay=True),
    "palette": Action((":",), "Any action, by its name"),
    "redraw": Action(("c-l",), "Repaint the terminal"),
    "suspend": Action(("c-z",), "To the shell, for now"),
    "quit": Action(("q", "c-c"), "Quit"),
}
ACTION_OF_KEY = {key: name for name, action in ACTIONS.items() for key in action.keys}
_SHOWN_AS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
}


def _key_label(key: str) -> str:
    return _SHOWN_AS.get(key, key.replace("c-", "^"))


def _available(replaying: bool) -> dict[str, Action]:
    return {
        name: action for name, action in ACTIONS.items() if replaying or not action.only_in_replay
    }


def all_keys(replaying: bool) -> list[Row]:
    return [
        Row(" ".join(map(_key_label, action.keys)), action.summary, name)
        for name, action in _available(replaying).items()
    ]


def key_bar(view: View, replaying: bool) -> list[Row]:
    """The most useful last: where there is no room, the first ones go."""
    screens = [name for name in SCREENS if name not in (view.screen, "alcove")]
    names = [
        "palette",
        "numbers",
        *["pause"] * replaying,
        "undistorted",
        "portal",
        *screens,
        "alcove",
        "quit",
    ]
    words = {
        "alcove": "keys",
        "palette": "actions",
        "undistorted": "distort" if view.undistorted else "undistort",
    }
    return [
        Row(_key_label(ACTIONS[name].keys[0]), words.get(name, name), name)
        for name in (["back"] if view.modals else names)
    ]


def matching_commands(typed: str, golems: list[str], scene: Scene) -> list[Row]:
    """Names that begin with what was typed come first, and then any that mention it."""
    replaying = bool(scene.snapshot and scene.snapshot.playback)
    rows = [
        Row(name, f"{_key_label(action.keys[0]):6} {action.summary}", name)
        for name, action in _available(replaying).items()
        if name != "palette"
    ]
    rows += [
        Row(f"golem {name}", f"{'':6} Watch this Golem", f"golem {name}") for name in sorted(golems)
    ]
    wanted = typed.strip().lower()
    found = [row for row in rows if wanted in f"{row.text} {row.note}".lower()]
    return sorted(
        found, key=lambda row: (row.text.lower() != wanted, not row.text.lower().startswith(wanted))
    )
