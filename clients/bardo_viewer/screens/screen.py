"""What a screen declares about itself."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.mechanism import Draw
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.screen_traits import ScreenTraits
from bardo_viewer.model.view_state import Row, View
from bardo_viewer.paint.hotspots import Command


@dataclass(frozen=True, eq=False)
class Screen(ScreenTraits):
    """A screen declares its keys, its needs, and how it is drawn from outside and from within."""

    key: str
    summary: str
    # None where one of the Atlas's mechanisms is its content.
    outside: Draw | None = None
    # The same screen in the first person: the Portal shows it, and so does Tab.
    inside: Draw | None = None
    _: KW_ONLY
    other_keys: tuple[str, ...] = ()
    # Keys that have another meaning here, while no modal is open.
    own_keys: Mapping[str, Command] = field(default_factory=dict)
    # Actions for the key bar, each with its word, or "" for its usual one. None is the usual bar.
    key_bar: Callable[[View], Mapping[str, str] | None] = lambda view: None
    # Its own keys join the bar as these, with the most useful last.
    hints: Callable[[Scene], list[Row]] = lambda scene: []
    # The bar leaves it out for an agent that can have nothing to show on it.
    suits: Callable[[Snapshot], bool] = lambda seen: True
    # This leaves one level of the screen's own, and says whether there was one.
    back: Callable[[View], bool] = lambda view: False
    # What the arrows and the wheel do, by so many steps.
    scroll: Callable[[Scene, int], None] = lambda scene, steps: None

    @property
    def has_first_person(self) -> bool:
        return self.inside is not None
