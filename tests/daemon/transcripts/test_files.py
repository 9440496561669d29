import gzip
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.transcripts.encoder import Lineage, StepEncoder
from bardo_daemon.transcripts.reader import TranscriptReader
from bardo_proto.errors import BardoError
from bardo_proto.events import decode
from tests.support.transcripts import Claude, Codex, Gemini

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@pytest.fixture
def claude(tmp_path):
    return Claude(tmp_path / "a.jsonl").prompt("Fix the café").call("a")


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        zstd.compress,
        lambda raw: b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n"),
        lambda raw: raw.decode().encode("utf-16"),
        lambda raw: json.dumps([*map(json.loads, raw.splitlines())], indent=2).encode(),
        lambda raw: raw.rstrip(),
        lambda raw: raw + raw,
    ],
)
def test_a_transcript_is_told_by_its_content_however_it_was_saved(read, claude, tmp_path, saved):
    (path := tmp_path / "notes.txt").write_bytes(
        saved(claude.result("a").say("Done.").path.read_bytes())
    )
    assert (read(path).calls, read(path).warnings) == (read(claude).calls, [])


def test_a_long_line_keeps_both_ends_and_loses_nothing_else(read, claude):
    found = read(
        claude.result("a", "Exit code 3\n" + "x" * 9_000_000 + "\nthe end", True).say("Oh.")
    )
    assert (found.outcomes, found.words, found.warnings) == (["failed"], ["Oh."], [])
    assert found.tools[0].output.endswith("the end")


def test_a_half_written_line_is_named_and_loses_nothing_else(read, claude):
    for ending in (lambda: claude.result("a").say("Done."), lambda: None):
        with claude.path.open("a") as file:
            file.write('{"type":"user","message":{"content":"cut sho')
        ending()
    found = read(claude)
    assert (found.run.status, found.outcomes) == ("done", ["ok"])
    assert [warning.split(":")[0] for warning in found.warnings] == ["line 3", "line 5"]


def test_a_broken_line_is_named_and_kept_and_a_count_may_be_text(read, claude):
    text = claude.path.read_text().replace('"output_tokens":10', '"output_tokens":"10"')
    claude.path.write_text(text + '{"type": "user", "says": "lost?",}\n')
    found = read(claude)
    assert (found.run.tokens.output, found.run.unknown_records) == (10, 1)
    assert found.warnings == ["line 3: broken JSON: it is kept, but not read"]


def test_half_a_character_and_a_mention_of_spans_are_only_text(read, claude):
    text = 'half \ud83d {"resourceSpans": [], "traceId": "1", "spanId": "2"}'
    assert read(claude.result("a", text)).tools[0].output == text.replace("\ud83d", "?")


def test_a_record_of_an_unknown_kind_is_kept_and_counted(read, tmp_path):
    claude = Claude(tmp_path / "a.jsonl").write({"type": "prologue", "says": "first"})
    claude.prompt("Go").say("Done.").record("hologram", says="later").record("assistant", message=7)
    found = read(claude)
    assert (found.run.status, found.run.unknown_records) == ("done", 3)
    assert all(word in found.stored for word in (b"first", b"later", b"malformed/assistant"))


def test_input_that_means_nothing_is_an_error_that_says_why(read, tmp_path):
    with pytest.raises(BardoError, match="holds no transcript"):
        read(tmp_path)
    (path := tmp_path / "other.jsonl").write_text('{"type":"chat.message","text":"Hello"}\n')
    with pytest.raises(BardoError, match=r"no event .* is understood.* chat\.message"):
        read(path)
    path.write_text('{"type":"summary","summary":"Hello","leafUuid":"1"}\n')
    with pytest.raises(BardoError, match="with a conversation in it"):
        read(path)


@pytest.mark.parametrize("settings", [{"content": False}, {"redact": (r"hush\w+",)}])
def test_privacy_leaves_the_verdicts_and_none_of_the_words(read, tmp_path, settings):
    claude = Claude(tmp_path / "a.jsonl").prompt("hush1").record("novel", text="hush2")
    claude.block({"type": "thinking", "thinking": "hush3"})
    for id in "abc":
        claude.call(id, given={"command": "make hush4"}).result(id, "Exit code 1\nhush5", True)
    claude.sub_agent("x").prompt("hush6").say("hush7")
    found = read(claude.call("q", "AskUserQuestion", {"question": "hush8?"}), **settings)
    assert (found.run.status, found.run.failed_calls, bool(found.run.stuck_at)) == (
        "waiting",
        3,
        True,
    )
    assert b"hush" not in found.stored


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    written = [
        Claude(folder / "a").prompt("Go").call("a").result("a", "no", True).say("Done."),
        Codex(folder / "b", "b").prompt("Go").call("a", "aborted", cmd="ls").say("Done."),
        Gemini(folder / "c", "c").prompt("Go").call("a", "error", error="no").say("Done."),
    ]
    return [one.path for one in written]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=400)
@given(
    st.data(), st.sampled_from([None, True, -1, 1e300, "", "\ud83d", [], [[]], {}, [{}], {"a": 1}])
)
def test_any_value_in_any_place_gives_events_that_can_be_stored(samples, data, value):
    path = data.draw(st.sampled_from(samples))
    records = [*map(json.loads, path.read_text().splitlines())]
    holders = [*places(records)]
    holder, key = holders[data.draw(st.integers(0, len(holders) - 1))]
    holder[key] = value
    reader = TranscriptReader(path)
    steps = [step for record in records for step in reader.read(json.dumps(record).encode())]
    encoder = StepEncoder(TraceSettings(), Lineage())
    assert all(decode(encoder.encode(step)).golem for step in steps + reader.if_it_ended_here())
