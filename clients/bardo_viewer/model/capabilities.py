"""What a terminal can show, judged from the environment. Each finding has its reason."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.colour_depth import Depth

Glyphs = Literal["unicode", "ascii"]
Environment = Mapping[str, str]

_TRUECOLOR_TERMS = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")
_TRUECOLOR_PROGRAMS = ("iTerm.app", "iTerm2", "WezTerm", "vscode", "ghostty", "Hyper")
_TELETYPES = ("dumb", "vt52", "vt100", "vt102", "vt220", "vt320")


@dataclass(frozen=True)
class Capabilities:
    """These say what a terminal can show, and why we think so."""

    colour: Depth
    colour_reason: str
    glyphs: Glyphs
    glyphs_reason: str

    def under(self, preferences: Preferences) -> tuple[Depth, Glyphs]:
        """Give what was asked for, or else what was found."""
        return (
            self.colour if preferences.colour == "auto" else preferences.colour,
            self.glyphs if preferences.glyphs == "auto" else preferences.glyphs,
        )


def detect(environment: Environment | None = None) -> Capabilities:
    environment = _as_given() if environment is None else environment
    return Capabilities(*_colour(environment), *_glyphs(environment))


def _as_given() -> Environment:
    """Python meets the C locale by setting LC_CTYPE itself, which says nothing of the terminal."""
    given = dict(os.environ)
    coerced = sys.flags.utf8_mode and "PYTHONUTF8" not in given and sys.version_info < (3, 15)
    if coerced and given.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8"):
        del given["LC_CTYPE"]
    return given


def _colour(env: Environment) -> tuple[Depth, str]:
    term = env.get("TERM", "")
    claimed = env.get("COLORTERM", "").lower() in ("truecolor", "24bit")
    in_tmux = bool(env.get("TMUX")) or term.startswith("tmux")
    if env.get("NO_COLOR"):
        return "none", "NO_COLOR is set"
    if term in _TELETYPES or term.endswith(("-m", "-mono")):
        return "none", f"TERM={term} has no colour"
    if term == "linux":
        return "16", "TERM=linux is the Linux console"
    if env.get("STY") and not in_tmux:
        depth: Depth = "256" if "256" in term else "16"
        return depth, f"TERM={term} in GNU screen, where COLORTERM describes the outer terminal"
    if in_tmux and env.get("__CFBundleIdentifier") == "com.apple.Terminal":
        return "256", "tmux was started in Terminal.app, and may claim more than that shows"
    if claimed:
        caveat = "; tmux passes it on only if the outer terminal has its RGB feature"
        return "truecolor", f"COLORTERM={env['COLORTERM']}{caveat if in_tmux else ''}"
    if any(name in term for name in _TRUECOLOR_TERMS):
        return "truecolor", f"TERM={term}"
    if in_tmux:
        return "256", "tmux hides the outer terminal, and COLORTERM does not claim truecolor"
    if env.get("TERM_PROGRAM") == "Apple_Terminal":
        return "256", "TERM_PROGRAM=Apple_Terminal, and COLORTERM does not claim truecolor"
    for name in ("TERM_PROGRAM", "LC_TERMINAL"):
        if env.get(name) in _TRUECOLOR_PROGRAMS:
            return "truecolor", f"{name}={env[name]}"
    if env.get("WT_SESSION"):
        return "truecolor", "WT_SESSION is set, by Windows Terminal"
    if not term:
        return "none", "TERM is not set"
    remote = env.get("SSH_CONNECTION") or env.get("SSH_TTY")
    hint = "; ssh drops COLORTERM, so try --colour truecolor" if remote else ""
    if "256" in term:
        return "256", f"TERM={term}, and COLORTERM does not claim truecolor{hint}"
    return "16", f"TERM={term} promises no more{hint}"


def _glyphs(env: Environment) -> tuple[Glyphs, str]:
    term = env.get("TERM", "")
    if term in _TELETYPES or term == "linux":
        return "ascii", f"TERM={term} seldom has braille in its font"
    name = next((name for name in ("LC_ALL", "LC_CTYPE", "LANG") if env.get(name)), None)
    if name is None:
        return "unicode", "no locale is set, as in most containers, so UTF-8 is assumed"
    found = f"{name}={env[name]}"
    if "utf8" not in env[name].lower().replace("-", ""):
        return "ascii", f"{found} does not name UTF-8"
    if env[name].startswith(("ja", "ko", "zh")):
        return "unicode", f"{found}; if frames are drawn double width, use --ascii"
    return "unicode", found
