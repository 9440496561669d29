"""The screens, by name."""

from collections.abc import Callable
from typing import NamedTuple

from bardo_viewer.body.hearth import draw_hearth
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Canvas


class Screen(NamedTuple):
    key: str
    draw: Callable[[Scene, int, int], Canvas]


SCREENS = {"hearth": Screen("h", draw_hearth)}
