"""The numbers behind the body, or behind one part of it: each reported, derived or absent."""

import math
from decimal import Decimal
from typing import NamedTuple

from bardo_proto.model.readings import READINGS, provenance_of, value_of, written
from bardo_proto.model.signals import SIGNALS
from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.selection import selection_of
from bardo_viewer.body.scene import Scene
from bardo_viewer.modals.effect_drivers import EFFECT_DRIVERS, EffectDrivers, Zone
from bardo_viewer.model.commands import Explain
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.screens.registry import SCREENS


def zone_at(scene: Scene, x: int, y: int) -> Zone:
    zones = scene.zones
    on_hearth = scene.view.shows_whole_body
    parts: tuple[Zone, ...] = ("chest", "history", "spectre") if on_hearth else ("content",)
    for zone in ("gut", "ground", "head", *parts):
        area = getattr(zones, zone)
        if area.x <= x < area.right and area.y <= y < area.bottom:
            return zone
    return "limbs"


class Reading(NamedTuple):
    """A reading is a row of the list, with the whole of what it does."""

    row: Row
    description: str


def readings_of(scene: Scene, zone: str = "") -> list[Reading]:
    """What drives a zone comes first, and then what drives the air over it."""
    if (seen := scene.snapshot) is None:
        return []
    view = scene.view
    effects = _effects_by_driver(zone, view.screen, view.first_person, bool(view.facet))
    showing = selection_of(scene).all if zone in ("", "content", "spectre") else ()
    summaries = {one.name: one.summary for one in showing}
    return [
        _reading(seen, name, summaries.get(name) or f"Drives: {effects[name]}", name in summaries)
        for name in summaries | effects
    ]


@cached(4)
def _effects_by_driver(
    zone: str, screen: str, first_person: bool, is_facet: bool
) -> dict[str, str]:
    drawn = SCREENS[screen]
    draw = drawn.inside if drawn.inside and first_person else drawn.outside
    module = draw.__module__ if draw and not is_facet else ""
    effects: dict[str, dict[str, None]] = {name: {} for name in READINGS if not zone}
    for wanted in (zone, "air") if zone else ("",):
        for key, drivers in EFFECT_DRIVERS.items():
            if not wanted or _is_in(module, key, drivers, wanted):
                for name in drivers.driven_by:
                    effects.setdefault(name, {})[drivers.effect] = None
    return {name: ", ".join(found) for name, found in effects.items()}


def _is_in(module: str, key: str, drivers: EffectDrivers, zone: str) -> bool:
    if key.rpartition(".")[0] in ("screens", "screens.compose"):
        return zone == "content" and module.endswith(key)
    return drivers.zone == zone or (drivers.zone, zone) == ("content", "spectre")


def _reading(seen: Snapshot, name: str, description: str, is_showing: bool) -> Reading:
    label = SIGNALS[name].label if name in SIGNALS else name.replace("-", " ")
    if name in READINGS:
        value = value_of(seen, name)
        shown = f"{round(value, 2) + 0:.2f}" if isinstance(value, float) else written(value)
        origin: str = provenance_of(seen, name)
    elif level := seen.signals.get(name):
        shown = _in_decimals(level.value)
        origin = level.provenance
    else:
        shown = written(None)
        origin = "showing" if is_showing else "absent"
    return Reading(Row(label, f"{shown:20} {origin}", Explain(name)), description)


def _in_decimals(value: float) -> str:
    """A signal can matter at a few parts in a million, so it keeps two significant figures."""
    return f"{Decimal(written(round(value, 9))):f}" if math.isfinite(value) else written(value)
