"""The Hearth: the whole body at a glance."""

from bardo_viewer.body.chest import draw_chest
from bardo_viewer.body.chronicle import draw_chronicle
from bardo_viewer.body.eyes import draw_eyes
from bardo_viewer.body.ground import draw_ground
from bardo_viewer.body.gut import draw_gut
from bardo_viewer.body.head import draw_decision, draw_title, fits_in_head
from bardo_viewer.body.layout import zones_for
from bardo_viewer.body.limbs import draw_limbs
from bardo_viewer.body.readings import draw_readings
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.spectre import draw_spectre, pose_of
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.typeset import width_of, wrap


def draw_hearth(scene: Scene, width: int, height: int) -> Canvas:
    canvas, zones = Canvas(width, height, scene.tones.void), zones_for(width, height)
    seen, body = scene.snapshot, zones.spectre
    if seen is None:
        _draw_waiting(canvas, scene, zones.limbs)
    elif scene.details and zones.history.empty:
        draw_readings(canvas, scene, Rect(zones.head.x, body.y, zones.head.width, body.height - 1))
    elif not body.empty:
        pose = pose_of(scene, seen, body)
        draw_spectre(canvas, scene, seen, body, pose)
        draw_eyes(canvas, scene, seen, body, pose)
    if not zones.history.empty and scene.details:
        side = zones.chest._replace(height=zones.history.bottom - zones.chest.y)
        draw_readings(canvas, scene, side)
    elif not zones.history.empty:
        draw_chest(canvas, scene, zones.chest)
        draw_chronicle(canvas, scene, zones.history, fits_in_head(scene, zones.head))
    if not zones.gut.empty:
        draw_gut(canvas, scene, zones.gut, width // 2 if body.empty else body.x + body.width // 2)
    if not zones.limbs.empty:
        draw_limbs(canvas, scene, zones.limbs)
        draw_title(canvas, scene, zones.limbs)
    if not zones.head.empty:
        draw_decision(canvas, scene, zones.head)
    draw_ground(canvas, scene, zones.ground)
    return canvas


def _draw_waiting(canvas: Canvas, scene: Scene, area: Rect) -> None:
    link = scene.connection
    if link.state == "connecting" or area.empty:
        return
    advice = "Start one with `bardo daemon`, and this viewer will find it."
    if link.state == "up":
        who = link.waiting_for or "an agent"
        advice = f"Waiting for {who}. To see a body now: bardo simulate --speed 1 | bardo emit"
    for row, line in enumerate(wrap(advice, area.width - 6)):
        x = area.x + (area.width - width_of(line)) // 2
        canvas.write(x, area.y + area.height // 2 - 1 + row, line, scene.tones.text)
