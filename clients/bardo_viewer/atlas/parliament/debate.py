"""A debate as it is heard: one voice after another, and then their fates."""

import math
from collections import Counter
from typing import NamedTuple

from bardo_proto.model.atlas.thought import Thought, Voice, fate_of
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.draw.animation_clocks import staggered
from bardo_viewer.paint.caching import cached

_TURN_S = 0.16
_ALL_HEARD_S = 1.6


class Speaker(NamedTuple):
    """A speaker is one voice of a debate, with when it rose and what became of it."""

    voice: Voice
    rose_at: float
    fate: str | None
    # The one that it contradicts, by its place in the debate.
    opposes: int | None


class Debate(NamedTuple):
    """A debate holds those whose turn has come, and when their fate was told, if it has been."""

    speakers: tuple[Speaker, ...]
    ruled_at: float | None


def debate_at(thought: ByIdentity[Thought], time: float | None) -> ByIdentity[Debate]:
    """With no time, it is all over."""
    turns, ruled_at = _turns(thought)
    now = math.inf if time is None else time
    is_ruled = ruled_at is not None and now >= ruled_at
    return _debate(thought, sum(turn <= now for turn in turns), is_ruled)


@cached(2)
def _turns(thought: ByIdentity[Thought]) -> tuple[list[float], float | None]:
    voices = thought.value.voices
    ruling = thought.value.ruling
    gap_s = _TURN_S if len(voices) <= 10 else _ALL_HEARD_S / len(voices)
    turns = staggered([voice.time for voice in voices], gap_s)
    return turns, max(ruling.time, turns[-1] + gap_s) if ruling else None


@cached(4)
def _debate(thought: ByIdentity[Thought], count: int, is_ruled: bool) -> ByIdentity[Debate]:
    (turns, ruled_at), heard = _turns(thought), thought.value.voices[:count]
    ruling = thought.value.ruling if is_ruled else None
    speakers = (
        Speaker(voice, turn, fate_of(voice, ruling), opposes)
        for voice, turn, opposes in zip(heard, turns, _opponents(heard), strict=False)
    )
    return _same_if_equal(Debate(tuple(speakers), ruled_at if is_ruled else None))


@cached(4)
def _same_if_equal(debate: Debate) -> ByIdentity[Debate]:
    """A voice whose turn has yet to come changes nothing that was drawn."""
    return ByIdentity(debate)


def _opponents(voices: list[Voice]) -> list[int | None]:
    """Each dissenter contradicts the surest voice of the largest camp, and that one the surest."""
    stances = Counter(voice.stance for voice in voices if voice.stance)
    if len(stances) < 2:
        return [None] * len(voices)
    [(largest, _)] = stances.most_common(1)
    surest = sorted(range(len(voices)), key=lambda index: -(voices[index].confidence or 0))
    champion = next(index for index in surest if voices[index].stance == largest)
    dissenters = [index for index in surest if voices[index].stance not in (None, largest)]
    pairs = dict.fromkeys(dissenters, champion) | {champion: dissenters[0]}
    return [pairs.get(index) for index in range(len(voices))]
