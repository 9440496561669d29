"""Beginning and ending episodes, and finding those that a moment shows."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from bardo_daemon.golem.state import GolemState
from bardo_proto.model.atlas.episode import Episode

# An episode stays in snapshots for this long after its end, so that its way out can be drawn.
_LINGERS_S = 30.0

# For conditions that come true with no event, such as a silence: the episode at a moment.
Lookout = Callable[[GolemState, float], Episode | None]
LOOKOUTS: dict[str, Lookout] = {}


def begin(
    state: GolemState, name: str, derived: bool, lasts_s: float | None = None, **more: Any
) -> Episode:
    until = None if lasts_s is None else state.time + lasts_s
    episode = Episode(state.time, state.position, derived, until, **more)
    state.inner.episodes[name] = episode
    return episode


def under_way(state: GolemState, name: str) -> Episode | None:
    episode = state.inner.episodes.get(name)
    return episode if episode and episode.holds_at(state.time) else None


def end(state: GolemState, name: str, ending: str) -> bool:
    """Give False if none was under way."""
    if episode := under_way(state, name):
        sources = (*episode.sources, state.position)
        state.inner.episodes[name] = replace(
            episode, until=state.time, ending=ending, sources=sources
        )
    return episode is not None


def latest(state: GolemState, name: str, time: float) -> Episode | None:
    monitor = LOOKOUTS.get(name)
    return (monitor and monitor(state, time)) or state.inner.episodes.get(name)


def episodes_at(state: GolemState, time: float) -> dict[str, Episode]:
    found = dict(state.inner.episodes)
    for name, monitor in LOOKOUTS.items():
        if episode := monitor(state, time):
            found[name] = episode
    oldest = time - _LINGERS_S
    return {name: one for name, one in found.items() if one.until is None or one.until > oldest}
