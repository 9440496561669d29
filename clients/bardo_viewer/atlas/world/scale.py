"""The scale at which the World is seen, and how far a zoom to it has come."""

import math

from bardo_viewer.body.scene import Scene

GOLEM, CLADE, ECOSYSTEM, AGES = range(1, 5)
FACET = "scale-shift"
_LEVEL = "scale"
# This setting holds where the last zoom set out from, when, and after how many seeks.
_ZOOM = "zoom"
_LEVEL_S = 1.1


def level_of(scene: Scene) -> int:
    """The World's other views all show the ecosystem."""
    view = scene.view
    return int(view.settings.get(_LEVEL, GOLEM)) if view.facet == FACET else ECOSYSTEM


def position_of(scene: Scene) -> float:
    """Give the level or, during a zoom, a place between two.

    A zoom goes by the snapshots' time, so it is left out wherever that stands still.
    """
    level = level_of(scene)
    zoom = scene.view.settings.get(_ZOOM)
    playback = scene.snapshot.playback if scene.snapshot else None
    is_held = scene.connection.state != "up" or (playback and playback.paused)
    if not zoom or is_held or not scene.moves or scene.view.low_bandwidth:
        return level
    start, since, seeks = map(float, zoom.split())
    gone = (scene.time - since) / (playback.speed if playback else 1) / _LEVEL_S
    # After a seek, the same moment may pass again with no key pressed.
    is_under_way = seeks == _seeks(scene) and 0 <= gone < abs(level - start)
    return start + math.copysign(gone, level - start) if is_under_way else level


def shift(scene: Scene, levels_out: int) -> None:
    """Set out for another level, from wherever the picture is."""
    view = scene.view
    start = position_of(scene) if view.facet == FACET else ECOSYSTEM
    view.settings[_LEVEL] = str(min(max(level_of(scene) + levels_out, GOLEM), AGES))
    view.settings[_ZOOM] = f"{start} {scene.time} {_seeks(scene)}"
    view.facet = FACET


def _seeks(scene: Scene) -> int:
    playback = scene.snapshot.playback if scene.snapshot else None
    return playback.seeks if playback else 0
