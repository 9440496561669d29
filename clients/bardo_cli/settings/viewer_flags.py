"""The flags that set a viewer's preferences. They count before a command's name, and after it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from bardo_cli.settings import viewer
from bardo_proto.transport.home import Home
from bardo_viewer.model.preferences import Preferences

_F = TypeVar("_F", bound=Callable[..., Any])
_GIVEN = "bardo.flags"
_CONFIG = "bardo.config"


def _note(context: click.Context, option: click.Parameter, value: object) -> None:
    if value is None:
        return
    if option.name == "config":
        context.meta[_CONFIG] = value
    elif option.name == "ascii":
        context.meta.setdefault(_GIVEN, {})["glyphs"] = "ascii"
    else:
        context.meta.setdefault(_GIVEN, {})[option.name] = value


def _screens(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    return [name for name in viewer.choices("screen") if name.startswith(typed)]


_flag = partial(click.option, default=None, expose_value=False, callback=_note)
config = _flag(
    "--config",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="A TOML file of settings.",
)
_PICTURE = (
    _flag("--screen", metavar="NAME", help="Which screen.", shell_complete=_screens),
    _flag("--colour", "--color", metavar="DEPTH", help=", ".join(viewer.choices("colour")) + "."),
    _flag("--glyphs", metavar="SET", help=", ".join(viewer.choices("glyphs")) + "."),
    _flag("--ascii", is_flag=True, help="Short for --glyphs ascii."),
    _flag("--reduced-motion/--no-reduced-motion", help="Keep the picture as still as it can be."),
    _flag("--undistorted/--no-undistorted", help="Show everything without decay."),
    config,
)
_LIVE = (
    _flag("--flash-limit/--no-flash-limit", help="At most three flashes a second; on by default."),
    _flag("--low-bandwidth/--no-low-bandwidth", help="Send the terminal at most 10 kB a second."),
    _flag("--mouse/--no-mouse", help="Take the mouse; on by default."),
    _flag("--bell/--no-bell", help="Ring the terminal's bell when an alert is raised."),
    _flag("--notify/--no-notify", help="Raise a desktop notification when a run needs you."),
)


def for_picture(command: _F) -> _F:
    for option in reversed(_PICTURE):
        command = option(command)
    return command


def for_viewer(command: _F) -> _F:
    for option in reversed(_LIVE):
        command = option(command)
    return for_picture(command)


def config_path() -> Path:
    return click.get_current_context().meta.get(_CONFIG) or Home.default().path / "config.toml"


def config_in_use() -> Path | None:
    """The file at home need not exist, but one that was named must."""
    path = config_path()
    return path if _CONFIG in click.get_current_context().meta or path.exists() else None


def flagged(name: str) -> object:
    return click.get_current_context().meta.get(_GIVEN, {}).get(name)


def in_force() -> viewer.Settings:
    given = click.get_current_context().meta.get(_GIVEN, {})
    return viewer.gather(given, os.environ, config_in_use())


def preferences() -> Preferences:
    return viewer.preferences_of(in_force())


def leaves_screen_open() -> bool:
    return in_force()["screen"].source == "default"


def flagged_preferences() -> Preferences:
    """Give only what the command line asks for, so that it draws the same anywhere."""
    meta = click.get_current_context().meta
    found = viewer.gather(meta.get(_GIVEN, {}), {}, meta.get(_CONFIG))
    for name, value in (("colour", "truecolor"), ("glyphs", "unicode")):
        if found[name].source == "default":
            found[name] = viewer.Setting(value, "default")
    return viewer.preferences_of(found)
