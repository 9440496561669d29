"""What every screen shares: bones, head, gut and ground. So the lead holds on all of them."""

from collections.abc import Iterable

from bardo_viewer.atlas.mechanism import Mechanism, draw_waiting
from bardo_viewer.atlas.selection import Selection, selection_of, views_of
from bardo_viewer.body import whole_body
from bardo_viewer.body.asides import draw_asides
from bardo_viewer.body.aura import add_rain
from bardo_viewer.body.ground import draw_ground
from bardo_viewer.body.gut import draw_gut
from bardo_viewer.body.head import draw_decision, draw_title
from bardo_viewer.body.limbs import draw_limbs, is_stirred
from bardo_viewer.body.margins import draw_margins
from bardo_viewer.body.notes import draw_notes
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.run_evidence import draw_evidence
from bardo_viewer.body.run_pose import pose_for
from bardo_viewer.body.scene import SETTLED_S, Scene
from bardo_viewer.body.timeline import draw_timeline
from bardo_viewer.draw.captions import clear_around_words
from bardo_viewer.model.commands import Back, Flip
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.canvas import KEPT, SPACE, Canvas
from bardo_viewer.screens import hearth_inside
from bardo_viewer.screens.registry import SCREENS

# Where a mechanism has the whole screen, a decision is shown on it for this long.
_NEWS_S = 12.0


def compose(scene: Scene) -> Canvas:
    canvas = Canvas(scene.width, scene.height, scene.tones.void)
    selection = selection_of(scene)
    if scene.run:
        pose_for(scene, scene.run)
    for mechanism in selection.all:
        if mechanism.bend:
            mechanism.bend(scene)
    particles = Particles(scene.bearing)
    if selection.is_whole:
        _draw_mechanisms(canvas, scene, selection.all, particles)
        _draw_what_must_show(canvas, scene, selection)
    else:
        _draw_body(canvas, scene, selection, particles)
    hints = [hint for mechanism in selection.all for hint in mechanism.hints]
    hints += SCREENS[scene.view.screen].hints(scene)
    if views_of(scene.view.screen):
        hints.append(Row("tab", "view", Flip()))
    if selection.skippable:
        hints.append(Row("esc", "skip", Back()))
    elif (visits := scene.view.visits) and scene.view.place == visits[-1].entered:
        hints.append(Row("esc", visits[-1].screen, Back()))
    draw_ground(canvas, scene, scene.zones.ground, [] if scene.view.modals else hints)
    if not scene.zones.timeline.empty:
        draw_timeline(canvas, scene, scene.zones.timeline)
    particles.draw(canvas)
    return canvas


def _draw_mechanisms(
    canvas: Canvas, scene: Scene, mechanisms: Iterable[Mechanism], particles: Particles
) -> None:
    for mechanism in mechanisms:
        if mechanism.draw:
            mechanism.draw(canvas, scene, particles)


def _draw_what_must_show(canvas: Canvas, scene: Scene, selection: Selection) -> None:
    zones = scene.zones
    seen = scene.snapshot
    decision = scene.decision
    is_marked = any(onset.age_s < SETTLED_S for onset in scene.onsets.values())
    if is_marked or (seen and seen.tension) or selection.keeps_the_rules:
        draw_gut(canvas, scene, zones.gut, scene.middle)
    if seen and (seen.life != "alive" or seen.phase == "terminal"):
        draw_title(canvas, scene, zones.limbs, None)
    just_spoken = scene.spoken is not None and scene.spoken.age_s < _NEWS_S
    if decision and (just_spoken or scene.time - decision.cue.time < _NEWS_S):
        head = zones.head.cells
        if scene.bearing.is_clear:
            canvas.style[head] = 0
        else:
            canvas.glyph[head], canvas.paper[head] = SPACE, scene.tones.void
        draw_decision(canvas, scene, zones.head, centred=True)
        if scene.bearing.is_clear:
            clear_around_words(canvas, zones.head)


def _draw_body(canvas: Canvas, scene: Scene, selection: Selection, particles: Particles) -> None:
    zones = scene.zones
    view = scene.view
    screen = SCREENS[scene.view.screen]
    draw = screen.inside if screen.inside and view.first_person else screen.outside
    draw = selection.main.draw if selection.main else draw
    has_room = not zones.content.empty
    if has_room and draw and (scene.snapshot or not screen.needs_golem):
        if screen.is_all_text:
            canvas.style[zones.content.cells] = KEPT
        draw(canvas, scene, particles)
        _draw_mechanisms(canvas, scene, selection.overlays, particles)
        if not (screen.lists_events or screen.is_all_text or view.lists_signals):
            add_rain(particles, scene, zones.spectre if draw is whole_body.draw else zones.content)
    elif has_room:
        _draw_waiting(canvas, scene)
    elif scene.run and not zones.evidence.empty:
        draw_evidence(canvas, scene, scene.run)
    if not zones.gut.empty:
        draw_gut(canvas, scene, zones.gut, scene.middle)
    if has_room:
        draw_margins(canvas, scene)
        # From within there is no frame, until a marker reaches the limbs.
        if not view.portal or is_stirred(scene):
            draw_limbs(canvas, scene, scene.frame)
        place = view.facet or (None if screen.is_home else view.screen)
        is_portal = view.portal and draw is screen.inside
        draw_title(canvas, scene, zones.limbs, "portal" if is_portal else place)
    speaks_itself = (
        has_room
        and draw is hearth_inside.draw
        and hearth_inside.has_room(scene)
        and not view.modals
    )
    if not zones.head.empty and not speaks_itself:
        draw_decision(canvas, scene, zones.head, centred=view.portal)
    if not (has_room and scene.snapshot):
        return
    # Floating words come last, and take the room that is left. Among asides, a note would be lost.
    if view.notes and (draw is whole_body.draw or draw is screen.inside):
        draw_notes(canvas, scene)
    elif draw is whole_body.draw:
        draw_asides(canvas, scene, zones.spectre)
    elif draw is hearth_inside.draw and hearth_inside.has_room(scene):
        draw_asides(canvas, scene, hearth_inside.area_of(scene))


def _draw_waiting(canvas: Canvas, scene: Scene) -> None:
    link = scene.connection
    area = scene.zones.content
    if link.state == "connecting":
        return
    advice = link.why or "Start one with `bardo daemon`, and this viewer will find it."
    if link.state == "up":
        who = link.waiting_for or "an agent"
        advice = f"Waiting for {who}. To see a body now: bardo simulate --speed 1 | bardo emit"
    draw_waiting(canvas, scene, area, advice)
