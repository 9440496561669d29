import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_daemon.files import lines
from bardo_daemon.files.event_splitting import read_records
from tests.support.logs import decision, jsonl, mood, stamped

EVENTS = [mood(0, 0, 0), decision('a "{[\u2028é', log=[{"x": []}])]
LINES = [json.dumps(event, ensure_ascii=False) for event in EVENTS]
PLAIN = "\n".join(LINES) + "\n"


class Trickle(io.RawIOBase):
    """A pipe that hands over one byte at a time."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.rest.readinto(memoryview(buffer)[:1])


def read(data, raw=io.BytesIO):
    problems = []
    stream = io.BufferedReader(raw(data.encode() if isinstance(data, str) else data))
    return list(read_records(stream, lambda *problem: problems.append(problem))), problems


def each_line(template):
    return "".join(template % line for line in LINES)


def events_in(records):
    return [json.loads(raw) for _, raw in records]


def exported(line, as_bytes):
    data = line.encode()
    message = b"\n" + len(data).to_bytes(8, "little") + data if as_bytes else b"=" + data
    return b"__CURSOR=s=1\n_PID=7\nMESSAGE" + message + b"\n_UID=0\n\n"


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
    "Docker JSON, interleaved": jsonl(
        {"log": LINES[1][:9], "stream": "stdout"},
        {"log": LINES[0] + "\n", "stream": "stderr"},
        {"log": LINES[1][9:] + "\n", "stream": "stdout"},
    ),
    "Docker JSON, no line ends": jsonl(*({"log": line} for line in LINES)),
    "CRI, in parts": "".join(
        f"2026-09-21T14:13:20.1Z stdout {tag} {part}\n"
        for line in LINES
        for tag, part in zip("PPF", (line[:8], line[8:9], line[9:]), strict=True)
    ),
    "journald, short-full": each_line("Mon 2026-09-21 14:13:20 UTC host golem[12]: %s\n"),
    "journald, short-unix": each_line("1790000000.000001 host golem[12]: %s\n"),
    "journald bytes": jsonl(*({"MESSAGE": list(line.encode())} for line in LINES)),
    "journald, cut in a character": jsonl(
        {"MESSAGE": LINES[0]},
        {"MESSAGE": list(LINES[1].encode()[:43]), "_LINE_BREAK": "line-max"},
        {"MESSAGE": list(LINES[1].encode()[43:])},
    ),
    "journald json-pretty": "".join(
        json.dumps({"MESSAGE": message}, indent="\t", separators=(",", " : ")) + "\n"
        for message in (LINES[0], list(LINES[1].encode()))
    ),
    "journald json-seq": "".join(f"\x1e{json.dumps({'MESSAGE': line})}\n" for line in LINES),
    "journald export": exported(LINES[0], False) + exported(LINES[1], True),
    "CR only": PLAIN.replace("\n", "\r"),
    "CR only, pretty": json.dumps(EVENTS, indent=1).replace("\n", "\r"),
    "CR as spacing": PLAIN.replace(", ", ",\r"),
    "gzip members": b"".join(gzip.compress(part.encode()) for part in (PLAIN[:9], PLAIN[9:])),
    "bzip2": bz2.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "gzipped UTF-16": gzip.compress(PLAIN.encode("utf-16")),
    "UTF-16 with no BOM": json.dumps(EVENTS).encode("utf-16-be"),
    "UTF-32": PLAIN.encode("utf-32"),
    "files with no last newline, joined": "\ufeff" + "\ufeff".join(LINES),
    "trailing commas": each_line("%s,\n"),
}


@pytest.mark.parametrize("raw", [io.BytesIO, Trickle])
@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_gives_the_same_events(form, raw):
    records, problems = read(SAVED[form], raw)
    assert (events_in(records), problems) == (EVENTS, [])


@given(st.lists(st.text('a "\\{[]},é\n')), st.integers(4, 40), st.sampled_from([None, 0, 2]))
def test_it_does_not_matter_where_a_long_line_is_cut(texts, size, indent):
    events = [decision(text, more=[1.5, {"a": None}]) for text in texts] + ["FlowStateEntered"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "PIECE_BYTES", size)
        for saved in (json.dumps(events, indent=indent), jsonl(*events)):
            records, problems = read(saved)
            assert (events_in(records), problems) == (events, [])


def test_no_more_is_consumed_than_the_line_that_is_given():
    source = Trickle(PLAIN.encode())
    assert next(read_records(io.BufferedReader(source), pytest.fail))[0] == 1
    assert source.rest.tell() == len(LINES[0]) + 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_lines_are_counted(end):
    records, _ = read(LINES[0] + end * 100_000 + " " + end + LINES[1])
    assert [line for line, _ in records] == [1, 100_002]


def test_docker_stamps_in_the_middle_of_a_long_line_are_taken_out():
    line, stamp = json.dumps(decision("x" * 40_000)), "2026-09-21T14:13:20.000000000Z "
    saved = "".join(stamp + line[at : at + 16384] for at in range(0, len(line), 16384))
    assert read(saved + "\n") == ([(1, line.encode())], [])


@pytest.mark.parametrize("prefix", [b"", b"Sep 21 14:13:20 host golem[12]: "])
def test_a_record_glued_to_a_torn_one_is_recovered_unless_it_could_be_a_value(prefix):
    torn, [whole] = LINES[1].encode(), stamped((0, decision("next")))
    for cut in range(1, len(torn)):
        records, problems = read(prefix + torn[:cut] + prefix + jsonl(whole))
        if not prefix and torn[:cut].rstrip().endswith((b'":', b"[")):
            assert not records and "one of its values" in problems[0][1]
        else:
            assert (events_in(records), [line for line, _ in problems]) == ([whole], [1]), cut


@pytest.mark.parametrize("end", ["", "\n"])
def test_an_event_quoted_in_a_torn_one_is_not_taken_for_the_next(end):
    torn = '{"type":"send.failed","event":' + LINES[0]
    records, [(line, cause)] = read(torn + end)
    assert (records, line) == ([], 1) and "one of its values" in cause


def test_halves_on_two_lines_are_not_made_a_whole():
    for broken in ('{\n "type":"a\n b"\n}', '{\n "type":"a", "n": 1\n2\n}'):
        [(_, raw)], _ = read(broken)
        with pytest.raises(ValueError, match=r"line \d"):
            json.loads(raw)


def test_the_hole_that_truncation_leaves_costs_no_event():
    records, problems = read("\0" * 200_000 + PLAIN)
    assert (events_in(records), [line for line, _ in problems]) == (EVENTS, [1])


def test_a_message_that_journalctl_left_out_is_reported():
    [(line, cause)] = read(jsonl({"MESSAGE": LINES[0]}, {"MESSAGE": None}))[1]
    assert (line, "--all" in cause) == (2, True)


def test_half_a_utf_16_character_spoils_only_its_line():
    saved = f'{{"type":"\ud83d"}}\n{PLAIN}'.encode("utf-16", "surrogatepass")
    records, problems = read(saved + b"{")
    assert (events_in(records[1:]), [line for line, _ in problems]) == (EVENTS, [4])


def test_archives_of_files_are_named_for_what_they_are():
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("app.log", PLAIN)
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("app.log"))
    twice = gzip.compress(SAVED["gzip"])
    for saved, word in ((zipped.getvalue(), "zip"), (tarred.getvalue(), "tar"), (twice, "once")):
        records, [(_, cause)] = read(saved)
        assert (records, word in cause) == ([], True)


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
