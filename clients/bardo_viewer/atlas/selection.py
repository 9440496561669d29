"""Which mechanisms a frame shows, by the four priorities."""

from typing import NamedTuple

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.registry import MECHANISMS
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.caching import cached


class Selection(NamedTuple):
    """A selection is the mechanisms that one frame shows."""

    # What fills the content's place, unless the screen's own drawing does.
    main: Mechanism | None = None
    # The least important first, so that the most important lie on top.
    overlays: tuple[Mechanism, ...] = ()

    @property
    def all(self) -> tuple[Mechanism, ...]:
        return (self.main, *self.overlays) if self.main else self.overlays

    @property
    def is_whole(self) -> bool:
        return self.main is not None and self.main.placement == "whole"

    @property
    def keeps_the_rules(self) -> bool:
        """The five rules hold on every screen. Only a passing vision does without them."""
        return not (self.main and self.is_whole) or self.main.is_lasting

    @property
    def skippable(self) -> Mechanism | None:
        return min((one for one in self.all if one.episode), key=_rank, default=None)


@cached(2)
def selection_of(scene: Scene) -> Selection:
    """Choose once for a scene, since every part of a frame asks."""
    if scene.snapshot is None or scene.zones.content.empty:
        return Selection()
    showing = [one for one in _possible(scene.view.place, scene.distorts) if _shows(one, scene)]
    if scene.run and scene.view.shows_whole_body:  # nothing may cover a run's evidence
        showing = [one for one in showing if not (one.draw or one.distort)]
    # What an episode brings on displaces what is always there.
    mains = (one for one in showing if one.placement != "over")
    main = min(mains, key=lambda one: (one.episode is None, one.rank), default=None)
    if main and main.rank == Rank.CRITICAL:
        return Selection(main)
    overlays = [one for one in showing if one.placement == "over"]
    if main and main.episode:  # the content that they belong on is not there
        overlays = [one for one in overlays if one.places is None]
    return Selection(main, tuple(sorted(overlays, key=_rank, reverse=True)))


@cached(8)
def views_of(screen: str) -> list[str]:
    views = (one for one in MECHANISMS.values() if one.placement == "view")
    return [one.name for one in views if one.places == (screen,)]


def _rank(mechanism: Mechanism) -> Rank:
    return mechanism.rank


@cached(8)
def _possible(place: str, distorts: bool) -> list[Mechanism]:
    def belongs(one: Mechanism) -> bool:
        if one.placement == "view":
            return place == one.name
        return distorts if one.places is None else place in one.places

    return [*filter(belongs, MECHANISMS.values())]


def _shows(mechanism: Mechanism, scene: Scene) -> bool:
    if mechanism.placement == "view":
        return True
    if mechanism.episode:
        episode = scene.episode(mechanism.episode)
        if episode is None or scene.view.skipped.get(mechanism.episode) == episode.since:
            return False
        if episode.until is not None and scene.time >= episode.until + mechanism.outro_s:
            return False
    return mechanism.shows is None or mechanism.shows(scene)
