"""The commands that belong to the mechanisms on screen: changing view, choosing and skipping."""

from bardo_viewer.atlas.mechanism import Choice, Mechanism
from bardo_viewer.atlas.selection import selection_of, views_of
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.commands import Flip, GoTo, TogglePortal
from bardo_viewer.model.view_state import View
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.screens.registry import SCREENS


def translated(scene: Scene, command: Command) -> Command:
    """Give what is left to run, once the mechanisms on screen have seen a command."""
    is_screen = isinstance(command, GoTo) and command.place in SCREENS
    asks_for_a_screen = is_screen or isinstance(command, Flip | TogglePortal)
    for mechanism in selection_of(scene).all:
        if asks_for_a_screen and mechanism.yields_to_screens:
            _skip_episode(scene, mechanism)
        if mechanism.intercept and (instead := mechanism.intercept(scene, command)):
            return instead
    return command


def flip(view: View) -> None:
    """Go from a screen's first view to its other side, then through the Atlas's, and back."""
    further = views_of(view.screen)
    has_other_side = view.traits.has_first_person or view.traits.has_other_side
    if view.facet is None and not view.other_side and (has_other_side or not further):
        view.other_side = True
    else:
        following = further[further.index(view.facet) + 1 :] if view.facet in further else further
        view.other_side = False
        view.facet = next(iter(following), None)
    view.pick = None


def choices_in(scene: Scene) -> list[Choice]:
    return [c for one in selection_of(scene).all if one.choices for c in one.choices(scene)]


def move_pick(scene: Scene, steps: int) -> bool:
    """Give False if there is nothing to choose from."""
    keys = [choice.key for choice in choices_in(scene)]
    view = scene.view
    if keys:
        here = keys.index(view.pick) if view.pick in keys else -1 if steps > 0 else len(keys)
        view.pick = keys[min(max(here + steps, 0), len(keys) - 1)]
    return bool(keys)


def picked_command(scene: Scene) -> Command | None:
    return next((c.command for c in choices_in(scene) if c.key == scene.view.pick), None)


def skip(scene: Scene) -> bool:
    """Give False if nothing can be skipped."""
    mechanism = selection_of(scene).skippable
    if mechanism:
        _skip_episode(scene, mechanism)
    return mechanism is not None


def _skip_episode(scene: Scene, mechanism: Mechanism) -> None:
    if mechanism.episode and (episode := scene.episode(mechanism.episode)):
        scene.view.skipped[mechanism.episode] = episode.since
