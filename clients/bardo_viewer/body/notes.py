"""The overview's notes: a few plain words beside each metaphor that is showing."""

from bardo_viewer.body.metaphors import METAPHORS
from bardo_viewer.body.river import water_columns
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import ITALIC, KEPT, Canvas, Rect
from bardo_viewer.paint.claims import claims_around
from bardo_viewer.paint.typeset import width_of

_STRONG = 0.3
# These pass: they are noted for as long as they last, and `x` takes them out of the picture.
_STRIKES = ("flash", "crack", "flicker")


def draw_notes(canvas: Canvas, scene: Scene) -> None:
    gut = scene.zones.gut
    middle = scene.middle
    picture = scene.picture
    left, right = water_columns(scene, gut, middle)

    def beside(across: float, down: float) -> tuple[int, int]:
        return middle + round(across * picture.width), picture.y + round(down * picture.height)

    places = {
        "river": ((middle + right) // 2 + 6, gut.y + gut.height // 2),
        "split": (middle, gut.bottom),
        "contraction": (left + 10, gut.y),
        "dispersal": beside(0.3, 0.12),
        "convergence": beside(0.3, 0.12),
        "breathing": beside(-0.3, 0.72),
        "flash": beside(-0.32, 0.1),
        "crack": beside(0.2, 0.84),
        "flicker": beside(0.32, 0.6),
    }
    if not scene.view.traits.draws_spectre:  # there, only the water shows these
        places |= dict.fromkeys(("dispersal", "convergence", "breathing"), (middle, gut.y))
    for name, strength in scene.metaphors.items():
        faint, strong = METAPHORS[name].notes
        note = strong if strength > _STRONG * (name not in _STRIKES) else faint
        if note and not (scene.view.undistorted and name in _STRIKES):
            _pin(canvas, scene, note, *places[name])
    unknown = [name for name in ("river", "split") if name not in scene.metaphors]
    if unknown and not scene.is_stale:
        what = ", ".join(METAPHORS[name].phenomenon for name in unknown)
        _pin(canvas, scene, f"not measured: {what}", middle, gut.bottom)


def _pin(canvas: Canvas, scene: Scene, note: str, x: int, y: int) -> None:
    """Put a note on the nearest free row, and never on the marker's."""
    limbs = scene.zones.limbs
    width = width_of(note)
    if width > limbs.width - 8:
        return
    x = min(max(x - width // 2, limbs.x + 4), limbs.right - 4 - width)
    top = scene.zones.head.bottom
    rows = sorted(range(top, limbs.bottom), key=lambda row: abs(row - y))
    lines = (Rect(x, row, width, 1) for row in rows if row != scene.zones.gut.y + 1)
    claims = claims_around(canvas, Rect(x, top, width, limbs.bottom - top))
    if line := claims.first_free(lines):
        end = canvas.write(x - 1, line.y, f" {note} ", scene.tones.plain, KEPT | ITALIC)
        canvas.paper[line.y, x - 1 : end] = scene.tones.void
