"""Finding the rows that were dated ahead, once later events show it.

A Golem's time never goes back, so one such row would otherwise hold all later ones at its time.
"""

import contextlib
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bardo_daemon.store.history_reader import stored_meaning
from bardo_daemon.store.log_reader import Log

# Clocks that agree, and events that overtook each other, differ by less than this.
SLACK_S = 2.0
_MOST_OUTVOTED = 1000
_MOST_IN_THE_FUTURE = 100_000
# Ordinary disorder is smaller, so past this one later event is proof enough against one row.
_PLAINLY_WRONG_S = 3600.0
# A clock that is set to the wrong time zone is off by less, and ours may be the one behind.
_BEYOND_ANY_ZONE_S = 86_400.0


class Dates(NamedTuple):
    """These are a row's new time and arrival."""

    position: int
    time: float
    arrival: float


class LateEvent(NamedTuple):
    """This is an event that is dated well before its Golem's last row."""

    source: int
    time: float
    # This is None for a file's event, whose arrival says nothing.
    now: float | None
    is_relayed: bool


class _Suspect(NamedTuple):
    position: int
    time: float
    arrival: float
    source: int


@dataclass
class InquiryBackoff:
    """This spaces out the inquiries, so that a long run of late events stays cheap."""

    run: int = 0
    due: int = 0
    last: int = 0

    def is_due(self, events: int) -> bool:
        """Take a late event, which follows so many of its Golem's."""
        if events - self.last > 4:
            self.run = self.due = 0
        self.run = self.run + 1
        self.last = events
        if self.run < self.due:
            return False
        self.due = self.run + self.run // 4
        return True


def better_dates(log: Log, golem_id: int, late: LateEvent) -> list[Dates] | None:
    """Give new dates for the rows that are dated after `late`, if it is they that are wrong."""
    suspects, floor = _suspects(log, golem_id, late)
    if not suspects or not (floor is None or _began_with_a_leap(suspects, floor)):
        return None
    # A row that bears a time between the floor and the late event was itself held back.
    stated = [_stated_time(log, row) for row in suspects]
    fitting = [
        time if time and (floor or 0.0) - SLACK_S <= time <= late.time + SLACK_S else None
        for time in stated
    ]
    before = [floor or 0.0, *(row.time for row in suspects)]
    ahead = [
        row
        for row, time, previous in zip(suspects, stated, before, strict=False)
        if (row.time > previous if time is None else time > late.time + SLACK_S)
    ] or suspects[:1]
    is_outvoted = len(ahead) <= sum(time is not None for time in fitting)
    is_lone = len(ahead) == 1 and ahead[0].time - late.time > _PLAINLY_WRONG_S
    if floor is None:
        # With no earlier row, only our own clock can say which of two events is wrong.
        is_on_time = late.now is not None and abs(late.time - late.now) <= SLACK_S
        is_plain = len(suspects) == 1 and is_on_time and _is_impossible(suspects[0], late)
    else:
        is_plain = is_lone or _is_impossible(suspects[0], late)
    if not (is_outvoted or is_plain):
        return None
    return _moved_back(suspects, fitting, ahead[-1].time, floor or 0.0, late)


def _suspects(log: Log, golem_id: int, late: LateEvent) -> tuple[list[_Suspect], float | None]:
    """Give the rows after `late`, unless one of them must stay, and the time of the one before."""
    query = "SELECT position, time, arrival, source FROM rows WHERE golem = ? ORDER BY 1 DESC"
    suspects: list[_Suspect] = []
    with contextlib.closing(log.database.execute(query, [golem_id])) as cursor:
        for row in map(_Suspect._make, cursor):
            if row.time <= late.time + SLACK_S:
                return suspects[::-1], row.time
            if _is_impossible(row, late):
                must_stay = len(suspects) >= _MOST_IN_THE_FUTURE
            else:
                must_stay = len(suspects) >= _MOST_OUTVOTED or not _is_of_its_source(row, late)
                must_stay = must_stay or _came_on_time(log, row, late)
            if must_stay:
                return [], None
            suspects.append(row)
    query = "SELECT max(time) FROM base_states WHERE golem = ?"
    [(floor,)] = log.database.execute(query, [golem_id])
    if floor is None:
        is_own = all(_is_of_its_source(row, late) for row in suspects)
        return suspects[::-1] if is_own else [], None
    return suspects[::-1] if floor <= late.time + SLACK_S else [], floor


def _began_with_a_leap(suspects: list[_Suspect], floor: float) -> bool:
    """Rows that crept up to their time are right: it is the clock that has been set back."""
    times = [floor, *(row.time for row in suspects)]
    return 2 * max(later - earlier for earlier, later in pairwise(times)) > times[-1] - floor


def _moved_back(
    suspects: list[_Suspect],
    fitting: list[float | None],
    last_ahead: float,
    floor: float,
    late: LateEvent,
) -> list[Dates]:
    """Rows that fit get their own times. The rest keep their spacing, as far as there is room."""
    shift = last_ahead - next((time for time in fitting if time is not None), late.time)
    wanted = []
    ceiling = late.time
    for row, time in zip(reversed(suspects), reversed(fitting), strict=True):
        if time is None:
            is_in_the_future = late.now is not None and row.arrival <= late.now < row.time
            time = min(row.arrival if is_in_the_future else row.time - shift, ceiling)
        wanted.append(ceiling := time)
    dates = []
    for row, time in zip(suspects, reversed(wanted), strict=True):
        floor = max(floor, round(time, 6))
        # A file's row arrives at its own time.
        is_wrong_too = late.now is None or row.arrival > late.now + SLACK_S
        dates.append(Dates(row.position, floor, floor if is_wrong_too else row.arrival))
    return dates


def _stated_time(log: Log, row: _Suspect) -> float | None:
    [(raw,)] = log.database.execute("SELECT raw FROM rows WHERE position = ?", [row.position])
    return stored_meaning(raw).time


def _is_of_its_source(row: _Suspect, late: LateEvent) -> bool:
    """Files that are read together count as one."""
    return late.now is None or row.source == late.source


def _came_on_time(log: Log, row: _Suspect, late: LateEvent) -> bool:
    """Say whether a row's arrival bears its time out, rather than standing in for a wrong one."""
    if late.now is None or abs(row.time - row.arrival) > SLACK_S:
        return False
    if (stated := _stated_time(log, row)) is None:  # it may be the undated top of an old file
        return not late.is_relayed or late.now - row.arrival > SLACK_S
    return abs(stated - row.arrival) <= _PLAINLY_WRONG_S


def _is_impossible(row: _Suspect, late: LateEvent) -> bool:
    """Say whether a row is dated in the future, and our own clock is not to blame."""
    is_by_our_clock = abs(row.time - row.arrival) <= SLACK_S
    most_s = _BEYOND_ANY_ZONE_S if is_by_our_clock else SLACK_S
    return late.now is not None and row.time > late.now + most_s


def dates_after_a_blip(log: Log, after: int, blip_s: float, now: float) -> dict[str, list[Dates]]:
    """Give, by Golem, the dates of the rows that came while our clock was `blip_s` ahead."""
    dates: dict[str, list[Dates]] = {}
    latest: dict[str, float] = {}
    for position, golem, time, arrival in log.database.execute(
        """SELECT position, name, time, arrival FROM rows CROSS JOIN golems ON id = golem
           WHERE position > ? ORDER BY position""",
        [after],
    ).fetchall():
        if golem not in latest:
            before = next(log.walk(golem, position - 1, backward=True), None)
            latest[golem] = (
                before.time if before else max([0.0, *(b.time for b in log.bases(golem))])
            )
        is_by_our_clock = time > now or abs(time - arrival) <= SLACK_S
        latest[golem] = max(latest[golem], round(time - blip_s, 6) if is_by_our_clock else time)
        dates.setdefault(golem, []).append(
            Dates(position, latest[golem], min(arrival - blip_s, now))
        )
    return dates
