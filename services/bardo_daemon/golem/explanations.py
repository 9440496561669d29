"""What Enter says of each mechanism: its value, its rule and the events behind it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bardo_daemon.golem.episodes import latest
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow, number


class MechanismExplanation(NamedTuple):
    """This gives a mechanism's value, its rule, and the events behind it."""

    # None is absent.
    value: float | str | None
    meaning: str
    # What to send, where it is absent.
    send: str
    # How it was derived; None if it was reported.
    rule: str | None = None
    sources: Sequence[int] = ()
    blocks: Sequence[AnyBlock] = ()


# Given the state, the moment, and what follows the name in a link such as `grimoire/e12`.
Accountant = Callable[[GolemState, float, str], MechanismExplanation]
ACCOUNTS: dict[str, Accountant] = {}


def accounts_for(name: str) -> Callable[[Accountant], Accountant]:
    def register(accountant: Accountant) -> Accountant:
        ACCOUNTS[name] = accountant
        return accountant

    return register


def account_for_episodes(name: str, meaning: str, send: str, rule: str) -> None:
    @accounts_for(name)
    def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
        if (episode := latest(state, name, time)) is None:
            return MechanismExplanation(None, f"{meaning} {rule}", send)
        value = "under way" if episode.holds_at(time) else f"ended: {episode.ending or 'ran out'}"
        blocks: list[AnyBlock] = [Prose(f"“{words}”") for words in episode.words]
        levels = [TableRow([level, number(size)]) for level, size in episode.levels.items()]
        blocks += [Table("Its measures", ["measure", "value"], levels)] if levels else []
        sources = [episode.position, *episode.sources]
        return MechanismExplanation(
            value, meaning, send, rule if episode.derived else None, sources, blocks
        )
