"""What a screen declares to the layers below it, so that none of them compares its name."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenTraits:
    """These traits say what a screen needs, and how the parts that all screens share treat it."""

    # It gives the Spectre a zone of its own, beside the chest and the history.
    is_home: bool = False
    # Its key leads back to where the viewer came from, and the Ganzfeld leaves it alone.
    is_ambient: bool = False
    # It is needed most when the Golem is at its worst.
    is_never_distorted: bool = False
    # It has the Spectre in some view, so the overview's notes can point at that.
    draws_spectre: bool = False
    # Its top left corner has no words, and yet must not be covered.
    keeps_top_left: bool = False
    # Tab turns it over before going on to the Atlas's views, though it has no first person.
    has_other_side: bool = False
    has_timeline: bool = True
    # It is the Grimoire itself, which stays readable where citations of it are forgotten.
    lists_entries: bool = False
    lists_events: bool = False
    lists_runs: bool = False
    lists_steps: bool = False
    lists_signals: bool = False
    needs_chart: bool = False
    needs_golem: bool = True

    @property
    def is_all_text(self) -> bool:
        """This says whether the head and the gut shrink to leave it the room."""
        return self.lists_runs or self.lists_steps

    @property
    def has_first_person(self) -> bool:
        return False
