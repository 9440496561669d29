"""How three opinions become one verdict, and how that verdict is later judged."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple

from bardo_proto.events import bardo_additions
from bardo_sim.magi_voices import USUAL_STAKE, Opinion, Verdict

_DIRECTIONS = {"add": 1, "hold": 0, "cut": -1}
# A voice gives way to one that is this much surer.
_PERSUASIVE = 0.3
_WORTH_SAYING = 0.6


class CouncilRuling(NamedTuple):
    """A ruling is the verdict that three votes came to."""

    votes: list[bardo_additions.MagiVote]
    verdict: Verdict
    stake: float
    overruled: frozenset[Verdict]


def deliberate(opinions: list[Opinion], tier: str) -> CouncilRuling:
    """The higher the tier, the longer they argue. Each voice's last vote is the one that counts."""
    if tier in ("T0", "T1"):
        speaker = _commentator(opinions) if tier == "T1" else None
        votes = [_vote(each, each.arguments[0] if each is speaker else None) for each in opinions]
    else:
        votes = [_vote(each, each.arguments[0]) for each in opinions]
        for turn in range(1, 3 if tier == "T3" else 2):
            opinions, answers = _answer(opinions, turn, everyone=tier == "T3")
            votes += answers
    verdict = _prevailing(opinions)
    stake = statistics.fmean(each.stake for each in opinions if each.verdict == verdict)
    return CouncilRuling(
        votes, verdict, stake, frozenset(each.verdict for each in opinions) - {verdict}
    )


def outcome(ruling: CouncilRuling, followed: float) -> float:
    """Give the outcome in -1..1, from what the price then did, in ordinary moves."""
    gain = _DIRECTIONS[ruling.verdict] * followed
    if ruling.overruled:
        # It is measured against the best advice that it turned down.
        gain -= max(_DIRECTIONS[verdict] * followed for verdict in ruling.overruled)
    elif ruling.verdict == "hold":
        # Standing still was right unless the price ran against the way it stood.
        gain = 0.25 + 2 * (ruling.stake - USUAL_STAKE) * followed
    return math.tanh(gain)


def _prevailing(opinions: list[Opinion]) -> Verdict:
    verdicts = [each.verdict for each in opinions]
    return max(opinions, key=lambda each: (verdicts.count(each.verdict), each.confidence)).verdict


def _surest(opinions: Iterable[Opinion]) -> Opinion:
    return max(opinions, key=lambda each: each.confidence)


def _commentator(opinions: list[Opinion]) -> Opinion | None:
    """Give the surest dissenter, or else a voice that is sure enough to speak anyway."""
    verdict = _prevailing(opinions)
    dissenters = [each for each in opinions if each.verdict != verdict]
    speaker = _surest(dissenters or opinions)
    return speaker if dissenters or speaker.confidence >= _WORTH_SAYING else None


def _answer(
    opinions: list[Opinion], turn: int, everyone: bool
) -> tuple[list[Opinion], list[bardo_additions.MagiVote]]:
    """The surest voice presses its case, and the others give way or argue back."""
    surest = _surest(opinions)
    after = []
    votes = []
    if everyone or any(each.verdict != surest.verdict for each in opinions):
        votes.append(_vote(surest, surest.arguments[turn]))
    for each in opinions:
        differs = each.verdict != surest.verdict
        if differs and surest.confidence - each.confidence >= _PERSUASIVE:
            text = each.concession.format(surest.voice.capitalize(), surest.verdict)
            # Its remaining arguments were for the verdict that it has given up.
            agreement = f"With {surest.voice.capitalize()} still: {surest.verdict}."
            each = each._replace(
                verdict=surest.verdict, stake=surest.stake, arguments=(agreement,) * 3
            )
            votes.append(_vote(each, text))
        elif differs or (everyone and each is not surest):
            votes.append(_vote(each, each.arguments[turn]))
        after.append(each)
    return after, votes


def _vote(opinion: Opinion, text: str | None) -> bardo_additions.MagiVote:
    return bardo_additions.MagiVote(
        opinion.voice, opinion.verdict, round(opinion.confidence, 3), text
    )
