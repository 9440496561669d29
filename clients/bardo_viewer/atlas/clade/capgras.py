"""A successor steps out of its predecessor: the same face, in a colour that is slightly wrong."""

from bardo_proto.model.atlas.world import Clade
from bardo_viewer.atlas.clade.shared_drawing import CAPGRAS_S, colour_of, impostor
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.palette import BONE, LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.light import lighten, radial_light
from bardo_viewer.draw.small_golems import figure
from bardo_viewer.paint.canvas import SPACE, URGENT, Canvas
from bardo_viewer.paint.colour import graded, mix, scaled
from bardo_viewer.paint.easing import smooth

_HUE_SHIFT = -32.0


def _draw(canvas: Canvas, scene: Scene, _: object) -> None:
    area = scene.zones.content
    found = impostor(scene)
    if found is None:
        return
    share = (scene.time - found.time) / CAPGRAS_S if scene.moves else 0.6
    cells = area.cells
    rows = max(min(area.height - 4, area.width // 5, 26), 2)
    canvas.glyph[cells][canvas.style[cells] & URGENT != 0] = SPACE
    canvas.ink[cells] = scaled(canvas.ink[cells], 0.2)
    canvas.style[cells] = 0
    canvas.paper[cells] = scene.tones.void
    middle = area.x + area.width // 2
    top = area.y + max(area.height - rows - 4, 0) // 2
    apart = round((rows + 2) * smooth(share * 2.2))
    colour = colour_of(found.last_emotion)
    # Grey has no hue to shift.
    other = graded(mix(colour, 0x80A0C0, 0.15), hue=_HUE_SHIFT)
    two = (-1, f"† {found.predecessor}", colour), (1, found.successor, other)
    for side, _name, ink in two:
        at = area.width + side * apart * 2, (top - area.y) * 4 + rows * 2
        lighten(canvas.paper[cells], radial_light(area.width, area.height, *at, rows * 3.2, ink))
    for side, name, ink in two:
        figure(rows, found.last_emotion, ink).draw(canvas, middle + side * apart, top, area)
        aside = max(rows + 2, 6)
        padded_caption(canvas, middle + side * aside, top + rows, name, ink, max(rows * 2 + 3, 12))
    if area.height >= rows + 4:
        left = "its testament" if found.entries is None else f"{found.entries:,} of its entries"
        padded_caption(
            canvas, middle, top + rows + 2, f"the same archetype, and {left}", BONE, area.width
        )
        padded_caption(canvas, middle, top + rows + 3, "another life", LABEL, area.width)


MECHANISM = Mechanism(
    "capgras",
    "A successor that looks like the dead",
    Rank.TRIGGERED,
    "over",
    ("clade",),
    _draw,
    shows=lambda scene: impostor(scene) is not None,
    needs=(Clade,),
)
