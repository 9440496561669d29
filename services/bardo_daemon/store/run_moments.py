"""The table of moments is a cache of what happened to each run besides its calls."""

import msgspec
from msgspec import Struct

from bardo_daemon.runs.feelings import pleasure_of
from bardo_daemon.store.cache_encoding import cache_reader
from bardo_daemon.store.log_reader import Log
from bardo_proto.events.runs import Earlier
from bardo_proto.model.runs import ENDINGS, Run, Spell

_pack = msgspec.msgpack.Encoder().encode
_IS_LASTING = "golem = ? AND run = ? AND kind = ? AND until IS NULL"


class Moment(Struct, frozen=True, omit_defaults=True):
    """A moment keeps the run's own words. A prompt's are in the row at its position."""

    status: str = ""
    why: str | None = None
    spell: Spell | None = None


read_moment = cache_reader(Moment)


class MomentWriter:
    """The writer notes where each run was prompted, waited, was stuck and ended."""

    def __init__(self, log: Log) -> None:
        self._execute = log.database.execute

    def note_prompt(self, golem_id: int, run: Run, time: float, position: int) -> None:
        self._begin(golem_id, run, "prompt", time, position, Moment())

    def note_change(self, golem_id: int, run: Run, was: Earlier | None) -> None:
        time = run.heard_at
        if was and was.status != run.status:
            if was.status == "waiting":
                self._end(golem_id, run, "waiting", time)
            if run.status == "waiting":
                self._begin(golem_id, run, "waiting", time, run.position, Moment(why=run.why))
            elif run.status in ENDINGS:
                ending = Moment(run.status, run.why)
                self._begin(golem_id, run, run.status, run.ended or time, run.position, ending)
        if run.spell is None:
            if was and was.is_stuck:
                # A prompt ends the spell of a run that had ended, and the time between was no loss.
                self._end(golem_id, run, "stuck", None if was.status in ENDINGS else time)
        elif was and not was.is_stuck:
            self._begin(golem_id, run, "stuck", run.spell.since, run.position, _of_spell(run))
        else:
            self._execute(
                f"UPDATE moments SET record = ? WHERE {_IS_LASTING}",
                (_pack(_of_spell(run)), golem_id, run.id, "stuck"),
            )

    def move(self, golem_id: int, source: str, target: str) -> None:
        """Hand over the prompts of a run that has turned out to be a part of another."""
        self._execute(
            "UPDATE OR IGNORE moments SET run = ? WHERE golem = ? AND run = ? AND kind = 'prompt'",
            (target, golem_id, source),
        )

    def remove(self, golem_id: int, run: str) -> None:
        self._execute("DELETE FROM moments WHERE golem = ? AND run = ?", (golem_id, run))

    def _begin(
        self, golem_id: int, run: Run, kind: str, time: float, position: int, moment: Moment
    ) -> None:
        until = None if kind in ("waiting", "stuck") else time
        # A spell goes ahead of its first call, which began at the same time.
        first = -position if kind == "stuck" else position
        self._execute(
            "REPLACE INTO moments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (golem_id, run.id, time, first, kind, position, until, pleasure_of(run), _pack(moment)),
        )

    def _end(self, golem_id: int, run: Run, kind: str, time: float | None) -> None:
        self._execute(
            f"""UPDATE moments SET until = coalesce(?, (
                    SELECT max(started) FROM moments WHERE golem = ? AND run = ?
                    AND kind IN ('done', 'failed', 'interrupted')), started)
                WHERE {_IS_LASTING}""",
            (time, golem_id, run.id, golem_id, run.id, kind),
        )


def _of_spell(run: Run) -> Moment:
    return Moment(spell=run.spell)
