"""What a viewer knows of each of several daemons, and how their Golems are told apart."""

from collections.abc import Collection
from typing import NamedTuple

from bardo_proto import wire
from bardo_viewer.model.connection import Connection


class Daemon(NamedTuple):
    """This is what a viewer knows of one of several daemons."""

    label: str
    connection: Connection
    # As last heard.
    golems: list[wire.GolemSummary]
    # Whether the Golem on screen is this one's.
    is_shown: bool

    @property
    def is_up(self) -> bool:
        return self.connection.state == "up"

    @property
    def trouble(self) -> str:
        """This is empty if there is no trouble, or none yet."""
        return {"lost": "unreachable", "refused": "key refused"}.get(self.connection.state, "")


def full_name(golem: str, label: str) -> str:
    return f"{golem}@{label}"


def split_name(name: str, labels: Collection[str]) -> tuple[str, str | None]:
    """Give the Golem, and its daemon if the name gives one. Either may hold an @ of its own."""
    named = (label for label in labels if name.endswith(f"@{label}"))
    label = max(named, key=len, default=None)
    return name if label is None else name.removesuffix(f"@{label}"), label
