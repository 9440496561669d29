import contextlib

import pytest

from bardo_daemon.files.recording import Recording
from bardo_daemon.files.span_and_transcript_translation import Translation
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_proto import wire


class Reading:
    """What some files come to: the runs and calls, both oldest first, and all that is stored."""

    def __init__(self, *given, **settings):
        self.warnings = []
        paths = [getattr(one, "path", one) for one in given]
        translation = Translation(lambda: TraceSettings(**settings))
        with contextlib.closing(
            Recording(paths, None, self.warnings.append, translation)
        ) as opened:
            while not opened.done:
                opened.index(1.0)
            ask = QueryHandler(opened.archive).ask
            listed = ask(wire.GetRuns()).runs[::-1]
            self.golems = [one.golem for one in listed]
            self.runs = [one.run for one in listed]
            self.calls = [call for one in listed for call in _calls(ask, one)]
            self.stored = b"\n".join(row.raw for row in opened.archive.log.page(None, 0, 10**6))

    @property
    def run(self):
        [run] = self.runs
        return run

    @property
    def tools(self):
        return [call for call in self.calls if call.kind == "tool"]

    @property
    def outcomes(self):
        return [call.outcome for call in self.tools]

    @property
    def words(self):
        return [call.output for call in self.calls if call.kind == "model" and call.output]


def _calls(ask, listed):
    page = ask(wire.GetCalls(listed.golem, listed.run.id))
    yield from page.calls
    while page.next:
        page = ask(wire.GetCalls(listed.golem, listed.run.id, page.next))
        yield from page.calls


@pytest.fixture
def read():
    return Reading
