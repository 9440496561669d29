"""The master clock. Its phases are integrals of eased arousal, so they never jump."""

import math

from msgspec import Struct

from bardo_daemon.golem.ease import Ease
from bardo_proto.noise import unit_noise

ARRHYTHMIA_ABOVE_AROUSAL = 0.7
# Each beat comes up to a tenth of a cycle early or late, so a cycle varies by ±20%.
_BEAT_SHIFT = 0.1
# Slow enough that the shift, as it grows or fades, cannot turn the slowest heart backwards.
_ARRHYTHMIA_RATE_PER_S = 1.0


class Heart(Struct, frozen=True, gc=False):
    """The heart holds its phases at `since`, when arousal last took a new target."""

    since: float
    beats: float = 0.0
    shimmer: float = 0.0
    arrhythmia: Ease = Ease(0.0, 0.0, 0.0, _ARRHYTHMIA_RATE_PER_S)

    def regular_beats(self, arousal: Ease | None, time: float) -> float:
        return self.anchored(arousal, time).beats

    def beats_at(self, arousal: Ease | None, time: float, seed: int) -> float:
        regular = self.regular_beats(arousal, time)
        reach = _BEAT_SHIFT * self.arrhythmia.at(time)

        def onset(beat: int) -> float:
            return beat + reach * (2 * unit_noise(seed, beat) - 1)

        beat = round(regular)
        beat -= regular < onset(beat)
        return beat + (regular - onset(beat)) / (onset(beat + 1) - onset(beat))

    def shimmer_at(self, arousal: Ease | None, time: float) -> float:
        return self.anchored(arousal, time).shimmer

    def anchored(self, arousal: Ease | None, time: float) -> "Heart":
        """Give the same phases, counted from `time`. Needed before arousal takes a new target.

        Shimmer is seconds of motion, at the rate 1 + ¾A + ¼A²: half at A = -1, and double at A = 1.
        """
        elapsed = time - self.since
        if arousal is None:
            return Heart(time, self.beats, self.shimmer + elapsed, self.arrhythmia)
        then = arousal.at(self.since)
        now = arousal.at(time)
        target = arousal.target
        catch_up = math.log(period_s(now) / period_s(then))
        beats = self.beats + (elapsed + catch_up / arousal.rate) / period_s(target)
        gap_then = then - target
        gap_now = now - target
        shimmer = (
            self.shimmer
            + (1 + 0.75 * target + 0.25 * target**2) * elapsed
            + (0.75 + 0.5 * target) * (gap_then - gap_now) / arousal.rate
            + 0.125 * (gap_then**2 - gap_now**2) / arousal.rate
        )
        return Heart(time, beats, shimmer, self.arrhythmia)

    def with_rhythm(self, irregular: bool, time: float) -> "Heart":
        if self.arrhythmia.target == irregular:
            return self
        arrhythmia = self.arrhythmia.toward(float(irregular), time)
        return Heart(self.since, self.beats, self.shimmer, arrhythmia)


def period_s(arousal: float) -> float:
    return 4.0 - 2.0 * arousal
