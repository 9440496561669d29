"""What every panel shares."""

from typing import ClassVar, Self

from msgspec import Struct


class Content(Struct, tag_field="panel"):
    """A panel's content is too bulky for a snapshot, so a viewer asks for it by its tag."""

    # The least time between two questions.
    every_s: ClassVar[float] = 0.1
    # Whether it changes with time, and not only with events.
    is_timed: ClassVar[bool] = False
    # Whether it is fetched past the watermark, since `before` can take out what must wait.
    can_withhold: ClassVar[bool] = False

    def before(self, position: float) -> Self | None:
        return None

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)
