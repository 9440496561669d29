"""With several daemons, the name of each one's island in the World, and which are out of reach."""

from bardo_viewer.atlas.world.panel_arrays import REACH
from bardo_viewer.body.palette import BONE, GHOST, TEXT, WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import daemon_trouble
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.model.commands import OpenList
from bardo_viewer.model.merge_worlds import shores
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of


def draw_islands(canvas: Canvas, scene: Scene, sea: Rect) -> None:
    if not scene.panels.joined:
        return

    def cell(place: float, start: int, length: int) -> int:
        return start + round((place * REACH + 1) / 2 * length)

    daemons = scene.panels.daemons
    for daemon, (x, y, across, down) in zip(daemons, shores(len(daemons)), strict=True):
        left, right = (cell(edge, sea.x, sea.width) for edge in (x - across, x + across))
        top, bottom = (cell(edge, sea.y, sea.height) for edge in (y - down, y + down))
        if right - left < 4 or bottom <= top:
            continue
        name = f" {shorten('✗ ' * bool(daemon.trouble) + daemon.label, right - left - 3)} "
        ink = WARNING if daemon.trouble else BONE if daemon.is_shown else TEXT
        canvas.write(left + 1, top, "┄" * (right - left - 2), GHOST)
        canvas.write((left + right - width_of(name)) // 2, top, name, ink, KEPT | BOLD)
        canvas.hotspots.append((Rect(left, top, right - left, 1), OpenList("golems")))
        if not (daemon.is_up and daemon.golems):
            lines = fitted(daemon_trouble(daemon), right - left - 2, bottom - top - 1)
            draw_lines(canvas, (left + right) // 2, top + 1, lines, ink, centred=True)
