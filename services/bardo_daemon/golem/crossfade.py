"""Easing between named alternatives, such as one emotion and the next."""

from msgspec import Struct

from bardo_daemon.golem.ease import left_of_gap

_NEGLIGIBLE = 0.004


class Blend(Struct, frozen=True):
    """A blend eases from its weights at `since` to `current`. The weights always add up to 1."""

    current: str
    since: float
    rate: float
    start: dict[str, float]

    def at(self, time: float) -> dict[str, float]:
        left = left_of_gap(self.rate, time - self.since)
        weights = {
            name: weight * left
            for name, weight in self.start.items()
            if name != self.current and weight * left > _NEGLIGIBLE
        }
        return weights | {self.current: 1 - sum(weights.values())}


def blend_to(blend: Blend | None, name: str, time: float, rate: float) -> Blend:
    if blend is not None and blend.current == name:
        return blend
    return Blend(name, time, rate, blend.at(time) if blend else {})
