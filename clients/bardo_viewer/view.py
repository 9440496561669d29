"""What this viewer is looking at. None of it concerns the Golem, or any other viewer."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

ModalKind = Literal["readings", "meaning", "entry", "golems", "palette"]


class Row(NamedTuple):
    """A line in a modal or the key bar. Choosing it runs its `command`."""

    text: str
    note: str = ""
    command: str | None = None


@dataclass
class Modal:
    kind: ModalKind
    # What it is about or, in the palette, what has been typed.
    subject: str = ""
    cursor: int = 0


@dataclass
class View:
    screen: str = "hearth"
    other_side: bool = False
    portal: bool = False
    undistorted: bool = False
    reduced_motion: bool = False
    spectral: bool = True
    scrolled_to: int | None = None
    help_from: int = 0
    modals: list[Modal] = field(default_factory=list)

    @property
    def first_person(self) -> bool:
        return self.portal != self.other_side
