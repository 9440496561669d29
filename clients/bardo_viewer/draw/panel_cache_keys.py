"""These let a drawing be cached by a panel, or by a part of one."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from bardo_proto.model.atlas.thought import Thought
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.paint.caching import cached

_F = TypeVar("_F", bound=Callable[..., Any])


def per_panel(work: _F) -> _F:
    """Keep the last result. A panel cannot be hashed, but is one object until it changes."""
    recall = cached(1)(lambda panel, *more: work(panel.value, *more))

    @wraps(work, updated=())
    def kept(panel: object, *more: object) -> Any:
        return recall(ByIdentity(panel), *more)

    return cast(_F, kept)


def part_of(thought: Thought, *names: str) -> ByIdentity[Thought]:
    """Give a thought with these fields alone. It is the same object until one of them changes."""
    return _part_of(ByIdentity(thought), names)


@cached(4)
def _part_of(thought: ByIdentity[Thought], names: tuple[str, ...]) -> ByIdentity[Thought]:
    values = (getattr(thought.value, name) for name in names)
    return _made_of(names, *(tuple(one) if isinstance(one, list) else one for one in values))


@cached(4)
def _made_of(names: tuple[str, ...], *values: Any) -> ByIdentity[Thought]:
    fields: list[Any] = [list(one) if isinstance(one, tuple) else one for one in values]
    return ByIdentity(Thought(**dict(zip(names, fields, strict=True))))
