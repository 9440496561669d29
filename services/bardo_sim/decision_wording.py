"""A decision in the Golem's own words."""

import math

from bardo_sim.mind import Oracle


def action(before: float, after: float) -> str:
    if after < before:
        return f"{'Cut' if before - after > 0.25 else 'Trim'} the position to {after:.0%}."
    if after > before:
        return f"{'Press on' if after - before > 0.25 else 'Add a little'}, up to {after:.0%}."
    return f"Hold at {after:.0%}, and watch."


def reason(quoted: float, change: float, oracle: Oracle, step: float) -> str:
    price = f"{quoted:,.2f}" if quoted >= 1 else f"{quoted:.3g}"
    if abs(change) > 2.2 * oracle.habit:
        verb = "fell" if change < 0 else "rose"
        size = abs(change) / oracle.habit
        return f"It {verb} {abs(math.expm1(change)):.2%} to {price}, {size:.0f}× an ordinary move."
    if abs(oracle.drift) < 0.25 * oracle.habit:
        return f"At {price} it is going nowhere much."
    if step * oracle.drift < 0:
        return f"At {price} it is {'rising' if oracle.drift > 0 else 'sinking'}, but even so."
    return f"From {price} I expect it to {'go on rising' if oracle.drift > 0 else 'keep sinking'}."
