"""How a person wants a viewer to look and behave."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preferences:
    """These say how a person wants a viewer to look and behave."""

    screen: str = "hearth"
    colour: Literal["auto", "truecolor", "256", "16", "none"] = "auto"
    glyphs: Literal["auto", "unicode", "ascii"] = "auto"
    reduced_motion: bool = False
    undistorted: bool = False
    flash_limit: bool = True
    low_bandwidth: bool = False
    mouse: bool = True
    bell: bool = False
    notify: bool = False
