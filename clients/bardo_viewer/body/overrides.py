"""How the mechanisms under way bend the body. They set it before the body is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats
from bardo_viewer.paint.colour import Colours

Skin = Callable[[Floats, Floats, NDArray[np.intp], Floats], Colours]


@dataclass
class BodyOverrides:
    """These are the ways in which the mechanisms under way bend the body."""

    # From 0 to 1, where the Spectre is gone.
    dissolution: float = 0.0
    # Whether the picture is its own light, which scanlines, noise and decay would only spoil.
    is_clear: bool = False
    # Colours the Spectre's dots, from the places of its zone's columns and rows (-1..1 spans the
    # bell), the cells that have dots, and their light.
    # These three are hashable, and what they give is kept for as long as they compare equal.
    skin: Skin | None = None
    # Moves a swarm of particles: from and to places in cells on the canvas.
    steer: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None
    # Light added behind the Spectre's dots, from the skin's places and the dissolution.
    sheen: Callable[[Floats, Floats, float], Colours] | None = None
    # How far its eyes are shut at the least, and a pupil in place of its emotion's.
    lids: float = 0.0
    pupil: str | None = None
    # A factor on its eyes, for a body that is posed smaller.
    eye_scale: float = 1.0
    may_blink: bool = True
    # It looks straight at the viewer, with its eyes wide open.
    stares: bool = False
    # Whether the heartbeat brightens the whole screen.
    pulses: bool = True
    # Values of the scene, such as `manner` or `clock`, as the Spectre alone has them.
    posture: dict[str, object] = field(default_factory=dict)
