"""Pattern resemblance: how like the latest marker's situation is to any earlier one."""

from typing import NamedTuple

import numpy as np

from bardo_daemon.golem.senses import SenseChanges
from bardo_daemon.golem.senses.marker_history import FeltMarker
from bardo_daemon.signals import hypervectors
from bardo_daemon.signals.gut_explanation import ending, marker_table, named, strip, when
from bardo_daemon.signals.hypervectors import DIMENSIONS, words_of
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
)

# Two words that are both among another's three are a strong match; one among two is not.
STRONG = 0.78
# Eight times the spread of the cosine between unrelated situations.
_CHANCE = 0.08
_BARS = 7
_TRAIL = 48
_MATCHES_SHOWN = 16
_RULE = (
    "The greatest cosine between the bundled word hypervectors of the latest marker's situation "
    "and those of an earlier one."
)


class Match(NamedTuple):
    """A match says how like an earlier marker's situation is to the latest one."""

    feeling: FeltMarker
    # Of the situations alone, and of the markers with their moods and valences bound in.
    cosine: float
    whole: float


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    feelings = _worded(inputs)
    latest = feelings[-1].marker
    matches = _matches(feelings)
    best = matches[0]
    outcome = matches[0].feeling.outcome
    positions = {feeling.marker.position for feeling in feelings}
    positions |= (
        {outcome.position, best.feeling.decided_at or outcome.position} if outcome else set()
    )
    trail = _trail(feelings, _TRAIL if wanted.trail else 2)
    # An outcome changes the sense but not the value, which must not ease in a second time.
    is_fresh = inputs.senses.seen.get("feelings", SenseChanges()).position == latest.position
    bars: dict[str, float] = {}
    for match in matches:
        bars.setdefault(named(match.feeling.marker, 24, quoted=False), match.cosine)
    finding = SignalFinding(
        best.cosine,
        _note(feelings[-1], best),
        f"{max(best.cosine, 0):.0%} alike",
        previous=trail[-2] if is_fresh and len(trail) > 1 else None,
        struck=latest.time if best.cosine >= STRONG else None,
        inputs=sorted(positions),
        rule=_RULE,
        trail=[*trail] if wanted.trail else [],
        parts=[*bars.items()][:_BARS],
    )
    if wanted.detail:
        finding.detail = {
            "dimensions": DIMENSIONS,
            "latest": _described(feelings[-1]),
            "matches": [_described(one.feeling) | {"cosine": one.cosine} for one in matches],
        }
    return {"pattern-resemblance": finding}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    feelings = _worded(inputs)
    latest = feelings[-1]
    matches = _matches(feelings)
    if path:
        [position] = path
        return _pair(latest, {str(one.feeling.marker.position): one for one in matches}[position])
    rows = [
        TableRow(
            [
                when(one.marker),
                named(one.marker, 26, quoted=False),
                f"{cosine:+.3f}",
                f"{whole:+.3f}",
                ending(one),
            ],
            f"{signal}/{one.marker.position}",
        )
        for one, cosine, whole in matches[:_MATCHES_SHOWN]
    ]
    trail = _trail(feelings, _TRAIL)
    history = Series("cosine", [float(n) for n in range(1 - len(trail), 1)], trail)
    blocks: list[AnyBlock] = [
        Formula("S = Σ H(word)      cos(S, S′) = S · S′ / (‖S‖ ‖S′‖)"),
        Prose(
            f"In {DIMENSIONS:,} dimensions, unrelated situations give 0 ± 0.01. From {STRONG} a "
            "match is strong. Of equal matches, one whose outcome is known comes first, and then "
            "the nearest with its mood bound in."
        ),
        marker_table("The latest", [latest]),
        Table(
            f"The most alike of {len(matches)} earlier",
            ["time", "situation", "cosine", "with mood", "outcome"],
            rows,
        ),
        Plot("Each marker's best match", "line", [history], "markers", "cosine"),
    ]
    return Page("HDC Cosine Similarity — The Latest Situation Against Memory", blocks)


def _worded(inputs: Inputs) -> list[FeltMarker]:
    """The words of a derived startle are ours, and would only ever match themselves."""
    feelings = [
        feeling
        for feeling in inputs.senses.feelings.recent
        if not feeling.marker.derived_by and words_of(feeling.marker.situation)
    ]
    if len(feelings) < 2:
        raise TooFew("Send two or more daimon.somatic_marker events with a situation.")
    return feelings


def _bundle(feeling: FeltMarker) -> np.typing.NDArray[np.float64]:
    return hypervectors.bundle(words_of(feeling.marker.situation))


def _matches(feelings: list[FeltMarker]) -> list[Match]:
    """Give the matches, the best first."""
    *earlier, latest = feelings
    situation = _bundle(latest)
    whole = hypervectors.encode(latest)
    matches = [
        Match(
            one,
            hypervectors.cosine(situation, _bundle(one)),
            hypervectors.cosine(whole, hypervectors.encode(one)),
        )
        for one in reversed(earlier)
    ]
    return sorted(matches, key=lambda one: (-one.cosine, not one.feeling.outcome, -one.whole))


def _trail(feelings: list[FeltMarker], length: int) -> list[float]:
    """Give the best match of each of the last markers, among those before it."""
    bundles = np.array([*map(_bundle, feelings)])
    first = max(len(feelings) - length, 1)
    squares = np.einsum("ij,ij->i", bundles, bundles)
    cosines = bundles[first:] @ bundles.T / np.sqrt(np.outer(squares[first:], squares))
    return [float(row[:n].max()) for n, row in enumerate(cosines, first)]


def _note(latest: FeltMarker, best: Match) -> str:
    if best.cosine < _CHANCE:
        return f"It remembers nothing like {named(latest.marker, 56)}."
    like = f"{'Just' if best.cosine >= STRONG else 'A little'} like"
    note = f"{like} {named(best.feeling.marker, 36)} at {when(best.feeling.marker)[:8]}Z"
    if (outcome := best.feeling.outcome) is None:
        return f"{note}."
    how = "well" if outcome.value > 0 else "badly" if outcome.value < 0 else "even"
    return f"{note}, which turned out {how}."


def _described(feeling: FeltMarker) -> dict[str, object]:
    return {
        "position": feeling.marker.position,
        "situation": feeling.marker.situation,
        "words": words_of(feeling.marker.situation),
        "outcome": feeling.outcome.value if feeling.outcome else None,
    }


def _pair(latest: FeltMarker, match: Match) -> Page:
    both = {"latest": latest, "earlier": match.feeling}
    ours, theirs = (words_of(feeling.marker.situation) for feeling in both.values())
    shared = [word for word in ours if word in theirs]
    expected = len(shared) / (len(ours) * len(theirs)) ** 0.5
    rows = [
        TableRow([name, strip(hypervectors.key_of(marker.situation))], f"event/{marker.position}")
        for name, marker in ((name, feeling.marker) for name, feeling in both.items())
    ]
    blocks: list[AnyBlock] = [
        Formula(f"cos = {match.cosine:+.3f}"),
        Formula(
            f"expected = {len(shared)} shared / √({len(ours)} · {len(theirs)}) = {expected:.3f}"
        ),
        Prose(f"They share {', '.join(shared) or 'no word'}."),
        Table("Their situations", ["marker", "its first signs"], rows),
        marker_table("The two markers", [*both.values()]),
    ]
    return Page("HDC Cosine Similarity — Two Situations", blocks)
