"""A line that says that a Golem is near death, or that it once came back."""

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.near_death import back_from_the_river, near_death
from bardo_viewer.body.palette import BONE, ROSE_BRIGHT
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.commands import Explain, GoTo
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect
from bardo_viewer.paint.hotspots import Command

_SIGN = "◎ near death"
_ADVICE = ": f to see"


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    seen = scene.snapshot
    brink = scene.episode(near_death.NAME)
    signs: list[tuple[str, int, Command]] = []
    if brink and brink.holds_at(scene.time) and scene.view.traits.is_home:
        is_playing = scene.time - brink.since < near_death.LASTS_S
        command: Command = GoTo("mortality") if is_playing else Explain(near_death.NAME)
        has_room = is_playing and scene.zones.spectre.width > len(_SIGN + _ADVICE)
        signs.append((_SIGN + _ADVICE * has_room, ROSE_BRIGHT, command))
    if seen and seen.survivals:
        times = f" ×{seen.survivals}" if seen.survivals > 1 else ""
        words = f"✦ {back_from_the_river.ACHIEVEMENT}{times}"
        signs.append((words, BONE, Explain(back_from_the_river.NAME)))
    zones = scene.zones
    area = zones.spectre if scene.view.traits.is_home else zones.content
    x = max(area.x, zones.content.x)
    last = min(area.bottom, zones.content.bottom) - 1
    if not scene.view.traits.is_home:  # clear of the charts' axis
        last = area.y - 1 if area.y > zones.head.bottom else last
        x = max(area.right - sum(len(words) + 1 for words, _, _ in signs), x)
    for row, (words, ink, command) in enumerate(signs):
        place = Rect(x, last - row, min(len(words) + 1, area.right - x), 1)
        canvas.write(x, place.y, f"{words} ", ink, KEPT, place.width)
        canvas.hotspots.append((place, command))


MECHANISM = Mechanism(
    "river-signs",
    "Signs of a near death",
    Rank.AMBIENT,
    "over",
    ("hearth", "mortality"),
    draw,
    shows=lambda scene: bool(
        scene.snapshot and (scene.snapshot.survivals or scene.episode(near_death.NAME))
    ),
)
