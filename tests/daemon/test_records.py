import gzip
import io
import json

import pytest

from bardo_daemon.sources.records import read_records
from tests.support.logs import decision, jsonl, mood

EVENTS = [mood(0, 0, 0), decision('a "{[\u2028é', log=[{"x": []}])]
LINES = [json.dumps(event, ensure_ascii=False) for event in EVENTS]
PLAIN = "\n".join(LINES) + "\n"


def read(data):
    problems = []
    stream = io.BufferedReader(io.BytesIO(data.encode() if isinstance(data, str) else data))
    return list(read_records(stream, lambda *problem: problems.append(problem))), problems


def each_line(template):
    return "".join(template % line for line in LINES)


SAVED = {
    "BOM, CRLF, blank lines, no last newline": "\ufeff" + PLAIN.replace("\n", "\r\n\r\n").rstrip(),
    "gzip": gzip.compress(PLAIN.encode()),
    "UTF-16": PLAIN.encode("utf-16"),
    "array": json.dumps(EVENTS),
    "pretty array": json.dumps(EVENTS, indent=2),
    "array, one a line": "[\n" + ",\n".join(LINES) + "\n]\n",
    "pretty objects": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "journald": each_line("Sep 21 14:13:20 host golem[12]: %s\n"),
    "Compose": each_line("\x1b[36mgolem-1  |\x1b[0m %s\n"),
    "docker logs -t": each_line("2026-09-21T14:13:20.000000000Z %s\n"),
    "journald JSON": jsonl(*({"_PID": "1", "MESSAGE": line} for line in LINES)),
    "Docker JSON": jsonl(
        *({"log": part} for line in LINES for part in (line[:9], line[9:] + "\n"))
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_gives_the_same_events(form):
    records, problems = read(SAVED[form])
    assert ([json.loads(raw) for _, raw in records], problems) == (EVENTS, [])


def test_an_array_may_be_longer_than_any_line():
    events = [decision(f'{n} " ' + "x" * 900_000) for n in range(10)]
    records, problems = read(json.dumps([*events, decision("y" * 2**20), "FlowStateEntered"]))
    assert [json.loads(raw) for _, raw in records] == [*events, "FlowStateEntered"]
    assert [cause[:11] for _, cause in problems] == ["longer than"]


@pytest.mark.parametrize("torn", ["{", '{\n  "type": "x', "[", '[{"type":'])
def test_a_torn_start_does_not_swallow_what_follows(torn):
    records, problems = read(f"{torn}\n{PLAIN}")
    assert [raw.decode() for _, raw in records] == LINES
    assert records[0][0] == torn.count("\n") + 2
    assert len(problems) == 1


def test_what_is_not_an_event_is_passed_on_to_be_refused():
    tail = 'ion":1},"inner": {"type":"x"}'
    assert read(f"A title\n{tail}\n[{LINES[0]}, 7]")[0] == [
        (1, b"A title"),
        (2, tail.encode()),
        (3, LINES[0].encode()),
        (3, b", 7"),
    ]


def test_a_damaged_archive_gives_what_it_can_and_says_so():
    records, problems = read(gzip.compress(PLAIN.encode())[:-6])
    assert (len(records), problems[0][0]) == (2, 3)


@pytest.mark.parametrize("prefix", ["# ", "ERROR could not send: ", "2026-09-21T14:13:20Z WARN "])
def test_a_line_that_only_quotes_an_event_is_not_that_event(prefix):
    assert read(prefix + LINES[0])[0] == [(1, (prefix + LINES[0]).encode())]


def test_a_stray_brace_does_not_swallow_prefixed_lines():
    records, problems = read("{\n" + each_line("app-1 | %s\n"))
    assert ([raw.decode() for _, raw in records], len(problems)) == (LINES, 1)
