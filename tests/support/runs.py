"""Run and call events, as an agent of our own would send them."""

import itertools
import json

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.appraiser import Appraiser
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.transport.client import expect
from bardo_viewer.frontends.single_frame import draw_still
from bardo_viewer.model.preferences import Preferences
from tests.support.logs import START

FAILING = "FAILED tests/test_dates.py::test_leap - AssertionError: 28 != 29\n1 failed\nexit code 1"
_ids = itertools.count(1)


def prompt(text="Fix the leap-year bug in dates.py", **more):
    return {"type": "run.prompt", "text": text, **more}


def model(output="I will run the tests.", tokens=60_000, name="gpt-4o", **more):
    about = {"kind": "model", "name": name, "id": f"m{next(_ids)}", "duration_s": 1}
    usage = {"input_tokens": tokens, "output_tokens": 200}
    return {"type": "call.ended", "output": output, **about, **usage, **more}


def shell(command="pytest", output="12 passed\nexit code 0", **more):
    return tool("shell", {"cmd": command}, output, **more)


def tool(name, given, output="ok", **more):
    about = {"name": name, "id": f"t{next(_ids)}", "input": given, "output": output}
    return {"type": "call.ended", "duration_s": 0.5, **about, **more}


def started(name, given, **more):
    return {"type": "call.started", "name": name, "input": given, **more}


def ended(**more):
    return {"type": "run.ended", **more}


def stories():
    """Give each status a run that ends in it, and the seconds after which to look."""
    opening = [prompt(), model("I will read the file."), tool("read_file", {"path": "dates.py"})]
    tries = [[model(f"Attempt {n}: I will edit it."), shell(output=FAILING)] for n in (1, 2, 3)]
    refusal = "PermissionError: 403 Forbidden: role ci lacks deploy:prod"
    waits = {"type": "run.waiting", "reason": "approval of deploy(env=prod)"}
    return {
        "working": ([*opening, model(), started("shell", {"cmd": "pytest -q"})], 12),
        "waiting": ([*opening, model("May I deploy this?"), waits], 40),
        "stuck": ([*opening, *itertools.chain(*tries)], 3),
        "done": ([*opening, shell(), model("Fixed: 29 February now parses."), ended()], 20),
        "failed": ([*opening, model("I will deploy."), ended(error=refusal)], 20),
        "interrupted": ([*opening, model(), ended(outcome="interrupted")], 20),
        "lost": ([*opening, model()], 600),
    }


def timed(events, start=START, gap_s=2):
    return [{"timestamp": start + gap_s * n, **event} for n, event in enumerate(events)]


def record(raws, settings):
    recorder = Recorder(Log(open_scratch(), "test"), appraiser=Appraiser(lambda: settings))
    with recorder.transaction():
        source = recorder.source("file", "test")
        for raw in raws:
            decoded = decode(raw)
            recorder.take(source, decoded.golem or "golem", decoded.time, raw, decoded)
    return recorder.archive


def archive_of(events, **settings):
    return record((json.dumps(one).encode() for one in timed(events)), TraceSettings(**settings))


def rows_of(archive):
    return [json.loads(row.raw) for row in archive.log.page(None, 0, 10**6)]


def runs_in(archive):
    """List the runs as they were last stored, oldest first."""
    queries = QueryHandler(archive, silence_s=float("inf"))
    return [one.run for one in reversed(expect(wire.Runs, queries.ask(wire.GetRuns())).runs)]


def calls_in(archive):
    queries = QueryHandler(archive)
    listed = expect(wire.Runs, queries.ask(wire.GetRuns())).runs
    asked = (wire.GetCalls(one.golem, one.run.id) for one in reversed(listed))
    return [call for one in asked for call in expect(wire.Calls, queries.ask(one)).calls]


def snapshot_of(archive, after_s=1.0):
    golem = archive.latest
    query = wire.GetState(golem, archive.end(golem) + after_s)
    return expect(wire.State, QueryHandler(archive).ask(query)).snapshot


def of(golem, events, **more):
    return [{"golem_id": golem, **more, **event} for event in events]


def every_status():
    """Give a Golem to each status. All but the lost one were heard within five minutes."""
    told = {status: events for status, (events, _) in stories().items()}
    lost = of("lost", told.pop("lost"))
    others = [event for status, events in told.items() for event in of(status, events)]
    return [*timed(lost, START - 1000), *timed(others, gap_s=1)]


def drawn(archive, screen, keys=(), size=(80, 24), golem=None):
    """Give the text of a still at the end of a Golem's log."""
    queries = QueryHandler(archive)
    golem = golem or archive.latest
    seen = expect(wire.Playing, queries.ask(wire.Play(golem, at=archive.end(golem), paused=True)))
    return draw_still(queries.ask, seen.snapshot, size, Preferences(screen), keys, False).text()
