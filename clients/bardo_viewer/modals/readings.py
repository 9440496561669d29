"""The numbers behind the body, or behind one part of it: each reported, derived or absent."""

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


def reading_rows(scene: Scene, zone: str = "") -> list[Row]:
    """What drives a zone comes first, and then what drives the air over it."""
    if (seen := scene.snapshot) is None:
        return []
    view = scene.view
    effects = _effects_by_driver(zone, view.screen, view.first_person, bool(view.facet))
    showing = selection_of(scene).all if zone in ("", "content", "spectre") else ()
    return [
        *(Row(one.name.replace("-", " "), one.summary, Explain(one.name)) for one in showing),
        *(_row(seen, name, found) for name, found in effects.items()),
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


def _row(seen: Snapshot, name: str, effects: str) -> Row:
    if name in READINGS:
        value = value_of(seen, name)
        origin = provenance_of(seen, name)
    else:
        level = seen.signals.get(name)
        value, origin = (level.value, level.provenance) if level else (None, "absent")
    label = SIGNALS[name].label if name in SIGNALS else name.replace("-", " ")
    note = f"{written(value):12} {origin:9} {effects}"
    return Row(label, note, Explain(name))
