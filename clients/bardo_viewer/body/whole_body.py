"""The Hearth: the whole body at a glance."""

from bardo_viewer.body.aura import add_aura
from bardo_viewer.body.chest import draw_chest
from bardo_viewer.body.history_list import draw_history
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.past_faces import draw_past_faces
from bardo_viewer.body.run_evidence import draw_evidence
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.spectre import draw_spectre
from bardo_viewer.paint.canvas import Canvas


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    zones = scene.zones
    body = scene.posed()
    draw_past_faces(canvas, scene, zones.spectre)
    draw_spectre(canvas, body, zones.spectre, particles)
    add_aura(particles, body, zones.spectre)
    if scene.run:
        free = draw_evidence(canvas, scene, scene.run) + 1
        if zones.history.bottom - free >= 2:
            draw_history(
                canvas, scene, zones.history._replace(y=free, height=zones.history.bottom - free)
            )
        return
    if not zones.chest.empty:
        draw_chest(canvas, scene, zones.chest)
    history = zones.history
    if scene.view.facet and history.y == zones.content.y:  # that row is for the view's heading
        history = history._replace(y=history.y + 2, height=max(history.height - 2, 0))
    if not history.empty:
        draw_history(canvas, scene, history)
