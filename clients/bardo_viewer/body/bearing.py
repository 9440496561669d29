"""How the mechanisms under way bend the body. They set it before the body is drawn."""

from collections.abc import Callable
from dataclasses import dataclass

from bardo_viewer.body.noise import Floats
from bardo_viewer.paint.colour import Colours


@dataclass
class Bearing:
    # From 0 to 1, where the Spectre is gone.
    dissolution: float = 0.0
    # Colours the Spectre's cells, from their places (-1..1 spans the bell) and their light.
    skin: Callable[[Floats, Floats, Floats], Colours] | None = None
    # Moves a swarm of particles: from and to places in cells on the canvas.
    steer: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None
