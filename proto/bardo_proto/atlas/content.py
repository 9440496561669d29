"""What every panel shares."""

from typing import ClassVar

from msgspec import Struct


class Content(Struct, tag_field="panel"):
    """Too bulky for a snapshot, so a viewer asks for it by its tag while it is on screen."""

    # The least time between two questions.
    every_s: ClassVar[float] = 0.1
    # Whether it changes with time, and not only with events.
    is_timed: ClassVar[bool] = False

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)
