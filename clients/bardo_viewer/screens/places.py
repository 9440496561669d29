"""Each name that `--screen` takes leads to a screen, and to one of its views."""

from typing import NamedTuple

from bardo_viewer.atlas.mechanism import Mechanism
from bardo_viewer.atlas.registry import MECHANISMS
from bardo_viewer.model.view_state import View
from bardo_viewer.screens.registry import SCREENS


class Place(NamedTuple):
    """A place is a screen, in one of the Atlas's views or from within."""

    screen: str
    facet: str | None = None
    is_inside: bool = False
    is_portal: bool = False


def _place_of(mechanism: Mechanism) -> Place:
    """One that comes and goes leads to the screen on which it will show."""
    screen = mechanism.places[0] if mechanism.places else "hearth"
    return Place(screen, mechanism.name if mechanism.placement == "view" else None)


PLACES = {
    **{name: Place(name) for name in SCREENS},
    "roster": Place("runs"),
    "boredom": Place("hearth"),
    "portal": Place("hearth", is_portal=True),
    "triptych": Place("mind", is_inside=True),
    "corridor": Place("mortality", is_inside=True),
    "waterfall": Place("transcript", is_inside=True),
    **{name: _place_of(one) for name, one in MECHANISMS.items() if name not in SCREENS},
}


def go_to(view: View, name: str) -> None:
    place = PLACES[name]
    view.go_to(place.screen, place.facet)
    view.other_side = place.is_inside
    view.portal |= place.is_portal
