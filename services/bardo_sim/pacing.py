"""Events as they fall due on a clock."""

from collections.abc import Callable, Iterable, Iterator

from bardo_proto.events import Event

Sleep = Callable[[float], object]
_MOST_BEHIND_S = 1.0


def stamped(event: Event, when: float) -> Event:
    event.timestamp = round(when * 1000)
    return event


def paced(
    timed: Iterable[tuple[float, Event]],
    sleep: Sleep,
    clock: Callable[[], float],
    least_sleep_s: float = 0.0,
) -> Iterator[Event]:
    """Pace events whose times are seconds after now.

    The past comes at once, dated so, and a sleep of 0 marks its end.
    """
    began = clock()
    zero = None
    for after_s, event in timed:
        if after_s < 0:
            yield stamped(event, began + after_s)
            continue
        if zero is None:
            sleep(0)
            zero = clock()
        early_s = zero + after_s - clock()
        if early_s > least_sleep_s:
            sleep(early_s)
        elif early_s < -_MOST_BEHIND_S:  # suspended: go on, in no rush
            zero -= early_s
        yield stamped(event, clock())
