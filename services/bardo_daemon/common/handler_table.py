"""A handler is found by the type of its event."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args, get_type_hints

_H = TypeVar("_H", bound=Callable[..., Any])


def event_types(handler: Callable[..., Any]) -> tuple[type, ...]:
    """Give the types that annotate the handler's `event`, which may be a union."""
    hint = get_type_hints(handler)["event"]
    return get_args(hint) or (hint,)


class HandlerTable(dict[type, _H]):
    """The table holds one handler for each type of event."""

    def register(self, handler: _H) -> _H:
        self.update(dict.fromkeys(event_types(handler), handler))
        return handler
