"""GUT: still water under the body, where a marker shows first."""

from bardo_proto.model.cues import MarkerKind
from bardo_viewer.body.palette import MARKER_COLOURS
from bardo_viewer.body.river import draw_banks, draw_lights, water_columns
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.water import draw_water
from bardo_viewer.model.lead import RIPPLE_S
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import sign

# Glyphs as well as colour, so that each kind shows on a terminal with none. The negative one is
# last because it must never be covered.
ONSET_SIGNS: dict[MarkerKind, str] = {"startle": "─◇◆◇─", "positive": "─✧✦✧─", "negative": "─∿≈∿─"}
TENSION = "≈"


def draw_gut(canvas: Canvas, scene: Scene, area: Rect, centre: int) -> None:
    if area.height > 1 and scene.snapshot is not None:
        left, right = water_columns(scene, area, centre)
        water = area._replace(x=left, width=right - left)
        draw_water(canvas, scene, water, centre)
        if "contraction" in scene.metaphors:
            draw_banks(canvas, scene, water)
        if "split" in scene.metaphors:
            draw_lights(canvas, scene, water, centre)
    row = area.y + (area.height > 1)
    held = scene.holding or (scene.snapshot and not scene.is_stale and scene.snapshot.tension)
    if held:
        ink = mix(scene.tones.bone, MARKER_COLOURS[held.kind], 0.7)
        count = 1 + 2 * min(round(held.strength * 2), area.width // 9)
        _centred(canvas, centre, row, " ".join(TENSION * count), ink)
    starting = [
        kind for kind in ONSET_SIGNS if kind in scene.onsets and scene.onsets[kind].age_s < RIPPLE_S
    ]
    for place, kind in enumerate(starting):
        aside = (len(starting) - 1 - place) * 7 * (-1) ** place
        if area.width >= 21 or not aside:
            _centred(canvas, centre + aside, row, ONSET_SIGNS[kind], MARKER_COLOURS[kind])


def _centred(canvas: Canvas, centre: int, row: int, glyphs: str, ink: int) -> None:
    canvas.place(centre - len(glyphs) // 2 - 1, row, sign(f" {glyphs} "), ink, KEPT | BOLD)
