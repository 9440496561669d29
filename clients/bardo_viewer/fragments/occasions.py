"""The mechanisms that Bardo has a remark on, and when each one gives it the occasion."""

from typing import NamedTuple

from bardo_proto.model.atlas.fragments import APART_S, LASTS_S
from bardo_proto.model.atlas.world import World
from bardo_viewer.body.scene import Scene

REMARK_S = LASTS_S["whisper"]
# A remark comes this long after its episode begins, once there is something to remark on.
_DELAYS_S = {"near-death": 3.0, "ganzfeld": 6.0, "zone": 3.0}
_ONLY_ON = {"near-death": "mortality"}
_WORN_FROM = 0.5


class Occasion(NamedTuple):
    """An occasion names a mechanism, when its remark begins, and which of its remarks it is."""

    mechanism: str
    since: float
    turn: int


def occasion_of(scene: Scene) -> Occasion | None:
    """An occasion outlasts its remark by the gap between fragments, so that none crowds it."""
    for name, delay_s in _DELAYS_S.items():
        episode = scene.episode(name)
        if episode is None or scene.is_stale or scene.view.skipped.get(name) == episode.since:
            continue
        if _ONLY_ON.get(name, scene.view.place) != scene.view.place:
            continue
        age_s = scene.time - episode.since
        if episode.holds_at(scene.time) and age_s < delay_s + REMARK_S + APART_S:
            return Occasion(name, episode.since + delay_s, int(episode.since))
    return None


def mechanism_in_view(scene: Scene) -> str | None:
    """Name the skin or bioluminescence, if it is on screen. Neither has an episode."""
    seen = scene.snapshot
    if seen is None:
        return None
    if scene.view.place == "world":
        # Pulses come and go within a remark's time, but the links that they leave stay.
        world = scene.panel(World)
        return "bioluminescence" if world and world.links else None
    is_worn = sum(seen.tenor.skin.values()) >= _WORN_FROM and not scene.is_stale
    return "skin" if is_worn and scene.view.shows_whole_body else None
