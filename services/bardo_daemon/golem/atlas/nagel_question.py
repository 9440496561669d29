"""What the Alcove's question rests on."""

from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.state import GolemState


@accounts_for("nagel")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    return MechanismExplanation(
        f"{state.events:,} events",
        "The passage is Bardo's, and the facts in it are this Golem's. No event holds the answer.",
        "any event",
        "It counts the events, and names the latest emotions, the age and the phase.",
        [state.last_event, *(state.set_by.get(name, 0) for name in ("emotion", "phase", "life"))],
    )
