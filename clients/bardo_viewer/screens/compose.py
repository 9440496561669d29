"""What every screen shares: bones, head, gut and ground. So the lead holds on all of them."""

from bardo_viewer.body.aura import add_rain
from bardo_viewer.body.ground import draw_ground
from bardo_viewer.body.gut import draw_gut
from bardo_viewer.body.head import draw_decision, draw_title
from bardo_viewer.body.limbs import draw_limbs, is_stirred
from bardo_viewer.body.margins import draw_margins
from bardo_viewer.body.notes import draw_notes
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.timeline import draw_timeline
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.screens import SCREENS, alcove, hearth, inside


def compose(scene: Scene) -> Canvas:
    canvas = Canvas(scene.width, scene.height, scene.tones.void)
    zones, view = scene.zones, scene.view
    screen, particles = SCREENS[view.screen], Particles()
    draw = screen.inside if screen.inside and view.first_person else screen.outside
    has_room = not zones.content.empty
    if has_room and (scene.snapshot or draw is alcove.draw):
        draw(canvas, scene, particles)
        if view.screen != "log" and not view.lists_signals:
            add_rain(particles, scene, zones.spectre if draw is hearth.draw else zones.content)
    elif has_room:
        _draw_waiting(canvas, scene)
    if not zones.gut.empty:
        draw_gut(canvas, scene, zones.gut, scene.middle)
    if has_room:
        draw_margins(canvas, scene)
        # From within there is no frame, until a marker reaches the limbs.
        if not view.portal or is_stirred(scene):
            draw_limbs(canvas, scene, scene.frame)
        place = "portal" if view.portal and draw is screen.inside else view.screen
        draw_title(canvas, scene, zones.limbs, None if place == "hearth" else place)
    speaks_itself = has_room and draw is inside.draw and inside.has_room(scene) and not view.modals
    if not zones.head.empty and not speaks_itself:
        draw_decision(canvas, scene, zones.head, centred=view.portal)
    draw_ground(canvas, scene, zones.ground)
    if not zones.timeline.empty:
        draw_timeline(canvas, scene, zones.timeline)
    is_overview = draw is hearth.draw or draw is screen.inside
    if view.notes and is_overview and has_room and scene.snapshot:
        draw_notes(canvas, scene)
    particles.draw(canvas)
    return canvas


def _draw_waiting(canvas: Canvas, scene: Scene) -> None:
    link, area = scene.connection, scene.zones.content
    if link.state == "connecting":
        return
    advice = link.why or "Start one with `bardo daemon`, and this viewer will find it."
    if link.state == "up":
        who = link.waiting_for or "an agent"
        advice = f"Waiting for {who}. To see a body now: bardo simulate --speed 1 | bardo emit"
    lines = fitted(advice, area.width, area.height)
    y = area.y + (area.height - len(lines)) // 2
    draw_lines(canvas, area.x + area.width // 2, y, lines, scene.tones.text, centred=True)
