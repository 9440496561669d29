"""These alerts tell of runs. Each follows from one change to a run, or from a call's age."""

from collections.abc import Callable, Iterable, Iterator

from bardo_daemon.alerts.crossings import Alert, Crossings
from bardo_daemon.golem.vitals import RunNews, Vitals
from bardo_daemon.server.alert_rule import OF_RUNS, AlertRule
from bardo_proto.model.run_formatting import cost_words, dollar_words, span_words
from bardo_proto.model.runs import Run
from bardo_proto.text import safe_text

SLOW_S = 300.0
_REMEMBERED = 4096
_TITLE_CHARS = 60
# A rule's name, the Golem, the run, and the call that was announced.
_Key = tuple[str, str, str, str]


class RunAlerts:
    """This raises the alerts of runs. What it hears counts only once it is told to `keep` it."""

    def __init__(self, rules: Iterable[AlertRule], crossings: Crossings, started_at: float) -> None:
        self._rules = [rule for rule in rules if rule.when in OF_RUNS]
        self._slow = [rule for rule in self._rules if rule.when == "slow_call"]
        self._is_news = crossings.is_news
        self._started_at = started_at
        self._announced: dict[_Key, None] = {}
        self._staged: dict[_Key, None] = {}
        self._open: dict[tuple[str, str], Vitals] = {}

    def hear(self, vitals: Vitals, now: float) -> Iterator[Alert]:
        if (news := vitals.news) is None:
            return
        for rule in self._rules:
            text = rule.covers(vitals.golem) and self._words_for(rule, vitals.golem, news)
            if text and self._is_news(rule, vitals, now - vitals.time):
                yield _alert(rule, vitals, now, text)

    def keep(self, heard: Iterable[Vitals]) -> None:
        self._announced |= self._staged
        self._staged.clear()
        while len(self._announced) > _REMEMBERED:
            del self._announced[next(iter(self._announced))]
        for vitals in heard if self._slow else ():
            if vitals.news and vitals.news.run.open:
                self._open[vitals.golem, vitals.news.run.id] = vitals
            elif vitals.news:
                self._open.pop((vitals.golem, vitals.news.run.id), None)

    def undo(self) -> None:
        self._staged.clear()

    def look(self, present: Callable[[str, float], float], now: float) -> list[Alert]:
        """Give the alerts of open calls that have just become slow."""
        raised = []
        for (golem, id), vitals in [*self._open.items()]:
            assert vitals.news
            time = present(golem, vitals.time)
            is_awaited = False
            for rule in (rule for rule in self._slow if rule.covers(golem)):
                for call in vitals.news.run.open:
                    late_s = time - call.since - (rule.after_s or SLOW_S)
                    if call.asks or call.requested or call.kind == "agent":
                        continue
                    is_awaited |= late_s < 0
                    is_first = late_s >= 0 and self._is_first(rule, golem, id, call.id)
                    # One that was slow before this daemon began was announced then.
                    if is_first and late_s < now - self._started_at:
                        text = f"has been in {call.text} for {span_words(time - call.since)}"
                        raised.append(_alert(rule, vitals, now, text))
            if not is_awaited:
                del self._open[golem, id]
        return raised

    def _is_first(self, rule: AlertRule, golem: str, run: str, call: str) -> bool:
        key = rule.name, golem, run, call
        is_first = key not in self._announced and key not in self._staged
        self._staged[key] = None
        return is_first

    def _words_for(self, rule: AlertRule, golem: str, news: RunNews) -> str | None:
        run, was, _ = news
        if rule.when == "slow_call":
            return self._slow_call_words(rule, golem, news)
        if was is None:
            return None
        if rule.when == "cost" and was.usd <= rule.above < (run.cost_usd or 0.0):
            return f"has cost {cost_words(run)}, above {dollar_words(rule.above)}"
        if rule.when == "stuck":
            is_new = run.spell and not was.is_stuck
            return f"is stuck: {run.spell.text}{_last_error(run)}" if run.spell and is_new else None
        if not rule.when == run.status != was.status:
            return None
        if run.status == "waiting":
            # A hook and a transcript may both tell of one request.
            asking = next((call.id for call in run.open if call.asks), None)
            is_told = asking and not self._is_first(rule, golem, run.id, asking)
            return None if is_told else f"is waiting. {run.why}"
        if run.status == "failed":
            return f"failed{f' after {run.failed_at}' if run.failed_at else ''}: {run.last_error}"
        return f"is done. {run.why}"

    def _slow_call_words(self, rule: AlertRule, golem: str, news: RunNews) -> str | None:
        """A span is heard of only as it ends, so an ending can be the first sign of slowness."""
        for waiting in (one for one in news.run.open if one.asks):  # its time is a person's
            self._is_first(rule, golem, news.run.id, waiting.id)
        call = news.call or {}
        seconds = call.get("seconds")
        if not isinstance(seconds, int | float) or call.get("kind") in ("agent", "other"):
            return None
        is_slow = seconds > (rule.after_s or SLOW_S)
        if not (is_slow and self._is_first(rule, golem, news.run.id, str(call.get("id")))):
            return None
        error = f", and failed: {call['error']}" if call.get("error") else ""
        return f"spent {span_words(seconds)} in {call.get('name')}{error}"


def _last_error(run: Run) -> str:
    return f". Its last error was {run.last_error}" if run.last_error and run.lately[0] else ""


def _alert(rule: AlertRule, vitals: Vitals, now: float, words: str) -> Alert:
    assert vitals.news
    run = vitals.news.run
    name = f"“{safe_text(run.title, _TITLE_CHARS)}”" if run.title else f"run {run.id}"
    return Alert(rule, vitals._replace(event=None), now, text=f"{vitals.golem}: {name} {words}")
