"""The open playbacks, and how they are steered."""

import math
import uuid
from collections.abc import Callable

from msgspec.structs import replace

from bardo_daemon.queries.notable_places import notable_place
from bardo_daemon.queries.player import Player
from bardo_daemon.store.history_reader import Archive
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.log_browsing import TURNS, Notable, Place

MAX_PLAYBACKS = 256
MAX_SPEED = 10_000.0
_KEPT_S = 30.0
# While playing, "previous" looks past what was reached this recently, or it would never get on.
_JUST_PASSED_S = 1.0


class Playbacks:
    """These are the playbacks that viewers have opened, by the names of their streams."""

    def __init__(self, bookmarks: Callable[[str], list[wire.Bookmark]]) -> None:
        self.players: dict[str, Player] = {}
        self._bookmarks = bookmarks
        self._last_watched: dict[str, float] = {}

    def play(self, archive: Archive, query: wire.Play) -> tuple[str, Player]:
        if query.speed is not None and not 0 < query.speed <= MAX_SPEED:
            raise BardoError(f"the speed must be above 0 and at most {MAX_SPEED:g}")
        if query.loop and not (len(query.loop) == 2 and 0 <= query.loop[0] < query.loop[1]):
            raise BardoError("a loop is a start and a later end")
        if not math.isfinite(query.by):
            raise BardoError("`by` must be a finite number")
        if query.stream is None and len(self.players) >= MAX_PLAYBACKS:
            raise BardoError(f"this daemon already serves {MAX_PLAYBACKS} playbacks")
        stream = query.stream or f"play/{uuid.uuid4().hex[:12]}"
        player = self.players.get(stream) if query.stream else Player(archive, query.golem)
        if player is None:
            raise BardoError("that playback has been closed")
        # A move to a mark may start from a time, and then counts one at that very time.
        origin = Place(query.at, 0) if query.at is not None and query.only else None
        if query.at is not None and origin is None:
            player.seek(query.at, query.position)
        player.steerings += 1
        player.run = query.run or player.run
        player.speed = query.speed or player.speed
        player.paused = player.paused if query.paused is None else query.paused
        player.skip_idle = player.skip_idle if query.skip_idle is None else query.skip_idle
        if query.loop is not None:
            player.loop = (query.loop[0], query.loop[1]) if query.loop else None
        if query.move:
            self._move(player, query.move, query.by, query.only, origin)
        self.players[stream] = player
        return stream, player

    def close_abandoned(self, watched: list[str], now: float) -> None:
        """A shared playback stands in for a live stream, and stays."""
        self._last_watched = {
            stream: now if stream in watched else self._last_watched.get(stream, now)
            for stream in self.players
            if stream.startswith("play/")
        }
        for stream, last in self._last_watched.items():
            if now - last > _KEPT_S:
                del self.players[stream]

    def _move(
        self, player: Player, move: wire.Move, by: float, only: int | None, origin: Place | None
    ) -> None:
        backward = by < 0
        end = player.archive.end(player.golem)
        side = "earlier" if backward else "later"
        if move == "seconds":
            player.seek(round(min(min(player.time, end) + by, max(end, player.time)), 6))
        elif move == "frame":
            player.step_time(math.copysign(wire.FRAME_S * player.speed, by))
        elif move == "event":
            if not player.step_event(backward):
                raise BardoError(f"there is no {side} event")
        else:
            here = origin or player.place
            wanted = TURNS if move == "turn" else ~Notable(0)
            wanted &= wanted if only is None else only & wanted.value
            if backward and not player.paused:
                here = replace(here, time=here.time - _JUST_PASSED_S * player.speed)
            bookmarks = self._bookmarks(player.golem)
            place = notable_place(player.archive, player.golem, wanted, here, backward, bookmarks)
            if place is None:
                what = "turning point" if move == "turn" else "notable moment"
                raise BardoError(f"there is no {side} {what}")
            # A marker is what the body did, so it is played and not only listed.
            player.seek(place.time, place.position, perform_last=move == "notable")
