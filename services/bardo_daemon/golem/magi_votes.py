"""The MAGI: who voted how, who may interject, and who was overruled."""

from collections import Counter

from msgspec import Struct, field

from bardo_daemon.golem.crossfade import Blend, blend_to
from bardo_proto.model.snapshot import VOICES, Council, Ghost, Vote

# How many interjections a round may have. A round of unknown tier counts as T2.
INTERJECTIONS = {"T0": 0, "T1": 1, "T2": 6, "T3": 24}
REMARK_SHOWN_S = 12.0
GHOST_GLOWS_S = 6.0
_ROUND_S = 120.0
# The last round's layout stands this long for the rest of the votes to come.
_GRACE_S = 2.0
_OPENING_RATE_PER_S = 4.0
_DECISIONS_REMEMBERED = 8


class Dissent(Struct):
    """A dissent holds the votes that one decision overruled."""

    decision_id: str | None
    position: int
    time: float
    votes: list[Vote]
    vindicated_at: float | None = None


class Magi(Struct):
    """This holds the MAGI's votes in the present round, and their recent dissents."""

    votes: dict[str, Vote] = field(default_factory=dict)
    remarks: list[Vote] = field(default_factory=list)
    decided: bool = False
    layout: Blend | None = None
    dissents: list[Dissent] = field(default_factory=list)


def cast(magi: Magi, vote: Vote, tier: str | None, rate: float) -> None:
    magi.layout = _layout_by(magi, vote.time)
    if magi.decided or any(vote.time - old.time > _ROUND_S for old in magi.votes.values()):
        magi.votes = {}
        magi.remarks = []
        magi.decided = False
    allowed = INTERJECTIONS.get(tier or "T2", INTERJECTIONS["T2"])
    if vote.text and (len(magi.remarks) < allowed or tier == "T3"):
        magi.remarks = [*magi.remarks, vote][-allowed:]
    if (earlier := magi.votes.get(vote.voice)) and vote.verdict in (None, earlier.verdict):
        # A remark without a verdict, or a verdict repeated without words, takes nothing back.
        confidence = earlier.confidence if vote.confidence is None else vote.confidence
        text = vote.text or earlier.text
        vote = Vote(vote.voice, earlier.verdict, confidence, text, vote.position, vote.time)
    magi.votes[vote.voice] = vote
    if len(magi.votes) == len(VOICES) or magi.layout is None:
        magi.layout = blend_to(magi.layout, _split(magi), vote.time, rate)


def close_round(
    magi: Magi, decision_id: str | None, verdict: str | None, position: int, time: float
) -> None:
    if magi.layout is None:
        return
    if magi.decided or all(time - vote.time > _ROUND_S for vote in magi.votes.values()):
        # Nobody voted on this one, and older votes must not pass for its own.
        magi.votes = {}
        magi.remarks = []
        magi.layout = blend_to(magi.layout, "open", time, _OPENING_RATE_PER_S)
    magi.decided = True
    dissent = Dissent(decision_id, position, time, _overruled(magi, verdict))
    magi.dissents = [*magi.dissents, dissent][-_DECISIONS_REMEMBERED:]


def judge(magi: Magi, decision_id: str, value: float, time: float) -> None:
    for dissent in magi.dissents:
        if dissent.decision_id == decision_id and value < 0:
            dissent.vindicated_at = time


def council_at(magi: Magi, time: float) -> Council | None:
    if (layout := _layout_by(magi, time)) is None:
        return None
    closed = magi.dissents[-1] if magi.decided else None
    ghosts = []
    for dissent in magi.dissents:
        since_s = GHOST_GLOWS_S if dissent.vindicated_at is None else time - dissent.vindicated_at
        glow = max(1 - since_s / GHOST_GLOWS_S, 0.0)
        if glow or (dissent is magi.dissents[-1] and time - dissent.time < _ROUND_S):
            ghosts += [Ghost(vote, dissent.position, glow) for vote in dissent.votes]
    return Council(
        votes=tuple(magi.votes[voice] for voice in VOICES if voice in magi.votes),
        overruled=tuple(vote.voice for vote in closed.votes) if closed else (),
        decided_at=closed.position if closed else None,
        layout=layout.at(time),
        remarks=tuple(vote for vote in magi.remarks if time - vote.time < REMARK_SHOWN_S),
        ghosts=tuple(ghosts),
    )


def _layout_by(magi: Magi, time: float) -> Blend | None:
    """A round that stays short of a voice opens up, once its grace has run out."""
    if magi.layout is None or not 0 < len(magi.votes) < len(VOICES):
        return magi.layout
    due = max(vote.time for vote in magi.votes.values()) + _GRACE_S
    return magi.layout if time < due else blend_to(magi.layout, "open", due, _OPENING_RATE_PER_S)


def _split(magi: Magi) -> str:
    """Give `open`, `unanimous`, `three-way`, or the name of the one who dissents."""
    verdicts = Counter(vote.verdict for vote in magi.votes.values())
    [(verdict, count)] = verdicts.most_common(1)
    if len(magi.votes) < len(VOICES) or (verdict is None and count > 1):
        return "open"
    if count == 1:
        return "three-way"
    return next((v.voice for v in magi.votes.values() if v.verdict != verdict), "unanimous")


def _overruled(magi: Magi, verdict: str | None) -> list[Vote]:
    """With neither a verdict nor a majority to go by, nobody can be said to have lost."""
    votes = [vote for vote in magi.votes.values() if vote.verdict is not None]
    backing = Counter(vote.verdict for vote in votes)
    verdict = verdict or next((said for said, count in backing.items() if count > 1), None)
    return [vote for vote in votes if verdict not in (None, vote.verdict)]
