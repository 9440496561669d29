"""The timeline, the log's lines, search and bookmarks, each against a plain reading of the log."""

import json
import random
from typing import get_args

import pytest

from bardo_daemon.ingest import cache_writer
from bardo_daemon.queries import search
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.store.bookmarks import BookmarksBeside
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events import decode
from bardo_proto.model.log_browsing import EventKind, Notable
from bardo_proto.transport.client import expect
from tests.support.lives import random_life
from tests.support.logs import START, Life, clocks, decision, marker, mood


def token(text, done=False):
    return {"type": "decision.token", "text": text, "done": done}


def columns(life, start, end, count):
    return life.queries.ask(wire.GetTimeline("golem", START + start, START + end, count)).columns


def hits(life, text, backward=False):
    """Every hit once round the log, in the order found."""
    found, position = [], 10**9 if backward else 0
    while True:
        query = wire.Search("golem", text, position, backward)
        while (reply := expect(wire.Found, life.queries.ask(query))).place is None:
            if reply.searched >= reply.total:
                return found
            query.searched = reply.searched
        if (position := reply.place.position) in found:
            assert reply.wrapped
            return found
        found.append(position)


def lines(life, **page):
    return expect(wire.Lines, life.queries.ask(wire.GetLines("golem", **{"through": 10**9} | page)))


def test_ten_seconds_of_terror_show_in_a_week():
    calm = [(at, mood(0.3, 0, 0.3)) for at in range(0, 7 * 86_400, 200)]
    terror = [(300_010, mood(-0.9, 0.9, -0.6)), (300_020, mood(0.3, 0, 0.3))]
    drawn = columns(Life(*sorted(calm + terror, key=lambda pair: pair[0])), 0, 7 * 86_400, 100)
    [(index, worst)] = [(i, c.worst) for i, c in enumerate(drawn) if c.worst.pleasure < 0]
    assert (worst.pleasure, worst.face, worst.since) == (-0.9, "fear", START + 300_010)
    assert abs(index - 49) <= 1
    assert {column.best.pleasure for column in drawn} == {0.3}


@pytest.mark.parametrize("count", [69, 89, 109, 189])
def test_a_column_leads_to_the_mark_and_the_mood_that_it_draws(count):
    chance, week = random.Random(count), 7 * 86_400
    frights = [0, *sorted(chance.uniform(1, week) for _ in range(40))]
    life = Life(
        *(
            (at + lag, event)
            for at in frights
            for lag, event in [(0, marker()), (0, mood(-1, 0, 0)), (1, mood(0, 0, 0))]
        )
    )
    drawn = [c for c in columns(life, 0, week, count) if c.notable & Notable.NEGATIVE]
    assert len(drawn) > 20
    for column in drawn:
        query = wire.Play("golem", at=column.since, move="notable", only=Notable.NEGATIVE.value)
        assert life.queries.ask(query).snapshot.time == column.worst.since >= column.since


def test_values_hold_through_a_pause_but_not_through_silence_or_death():
    life = Life(
        (0, mood(0.5, 0, 0)),
        (0, clocks(1, 1, 1, composite=0.8)),
        (1005, clocks(1, 1, 1, composite=0.4)),
        (1105, {"type": "necrocracy.golem_died"}),
    )
    drawn = columns(life, 0, 1400, 14)
    assert [c.vitality for c in drawn] == [*[0.8] * 4, *[None] * 6, 0.4, 0.4, None, None]
    assert {index: c.notable for index, c in enumerate(drawn) if c.notable} == {
        0: Notable.GAP,
        10: Notable.PHASE,
        11: Notable.DEATH,
    }
    assert columns(life, 100, 120, 2)[0].best.pleasure == 0.5


@pytest.mark.parametrize("seed", range(4))
def test_strips_do_not_depend_on_how_rows_were_batched(seed):
    timed, in_pieces = random_life(seed), Life()
    for at, event in timed:
        with in_pieces.recorder.transaction():
            raw, source = json.dumps(event).encode(), in_pieces.recorder.source("file", "x")
            time = round(START + at, 6)
            in_pieces.recorder.append(source, "golem", time, time, raw, decode(raw))
    log = in_pieces.recorder.archive.log

    def ranges():
        return [columns(in_pieces, 0, timed[-1][0] + 1, count) for count in (1, 7, 200, 1000)]

    before = ranges()
    cache_writer.rebuild(log)
    assert ranges() == before
    moods = [event["pleasure"] for _, event in timed if "pleasure" in event]
    assert (before[0][0].worst.pleasure, before[0][0].best.pleasure) == (min(moods), max(moods))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("raw", [False, True])
def test_filters_and_pages_give_the_lines_of_the_whole(seed, raw):
    life, chance = Life(*random_life(seed)), random.Random(seed)
    whole = lines(life, raw=raw, limit=200).lines
    assert len(whole) == 150 if raw else 100 < len(whole) < 150
    for kind in (None, *get_args(EventKind)):
        around = chance.randrange(1, 150)
        wanted = [line for line in whole if kind in (None, line.kind)]
        newer, older = ([ln for ln in wanted if (ln.position > around) == n] for n in (True, False))
        page = lines(life, raw=raw, kind=kind, around=around, limit=5)
        assert page.lines == newer[-5:] + older[:5]
        assert (page.more_newer, page.more_older) == (len(newer) > 5, len(older) > 5)


def test_a_streamed_decision_is_one_line_and_shows_no_word_too_soon():
    life = Life(
        (0, marker()), (1, token("Sell ")), (1, mood(0, 0, 0)), (1, token("it")), (2, token("."))
    )
    texts = [[ln.text for ln in lines(life, through=n, kind="decision").lines] for n in (4, 5)]
    assert texts == [["“Sell it” · after “a chill”"], ["“Sell it.” · after “a chill”"]]
    assert len(lines(life, kind="decision", raw=True).lines) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CAFÉ", [1, 2]),
        ('said "no"', [3]),
        ("1.5 (", [4]),
        ("withdraw half", [8]),
        ("draw", [8]),
        ("🙂", [9]),
        (r"re:^1\d5", [5]),
        ("re:(a+)+$b", []),
        ("absent", []),
        ("hold", [10]),
        ("thresh", [11]),
        ("it's all, now", [10]),
    ],
)
def test_search_finds_what_was_said_however_it_was_written(text, expected):
    life = Life((0, decision("café")))
    others = [{"type": "x", "s": "Café"}, decision('He said "no".'), decision("1.5 (about)")]
    others += [decision("125 (" + "a" * 50), token("Withdraw"), mood(0, 0, 0), token(" half", True)]
    with life.recorder.transaction():
        for event in [
            *others,
            {"type": "x", "s": "🙂"},
            decision("Hold: it’s\nall,  now"),
            {"type": "x", "threshold": 1},
        ]:
            raw = json.dumps(event).encode()
            life.recorder.append(
                life.recorder.source("file", "x"), "golem", START, 0, raw, decode(raw)
            )
    assert hits(life, text) == expected
    assert hits(life, text, backward=True) == expected[::-1]


@pytest.mark.parametrize("bytes_per_slice", [200, 1 << 20])
def test_a_search_in_slices_misses_nothing(monkeypatch, bytes_per_slice):
    monkeypatch.setattr(search, "_POSITIONS_PER_SLICE", 3)
    monkeypatch.setattr(search, "_POSITIONS_PER_REPLY", 6)
    monkeypatch.setattr(search, "_BYTES_PER_SLICE", bytes_per_slice)
    timed = random_life(1)
    expected = [n for n, (_, event) in enumerate(timed, 1) if event["type"] == "not.ours"]
    assert len(expected) > 2
    assert hits(Life(*timed), "not.ours") == expected
    assert hits(Life(*timed), "not.ours", backward=True) == expected[::-1]


@pytest.mark.parametrize("text", ["", "re:", "re:(", "x" * 501])
def test_a_bad_search_says_why(text):
    with pytest.raises(BardoError, match=r"characters|regular expression"):
        hits(Life((0, decision("x"))), text)


def test_a_tick_is_found_in_the_nearest_life():
    def tick(number, **more):
        return {"type": "heartbeat.tick", "tick": number, **more}

    first = [(10 * n + lag, tick(n)) for n in range(1, 9) for lag in (0, 3)]
    life = Life(*first, *((1000 + at, event) for at, event in first))
    for near, expected in ((0, 50), (54, 50), (900, 1050), (5000, 1050)):
        assert (
            life.queries.ask(wire.FindTick("golem", 5, START + near)).place.time == START + expected
        )
    assert "tick 9" in life.queries.ask(wire.FindTick("golem", 9, START)).message


def test_a_recordings_bookmarks_are_kept_beside_it(tmp_path):
    life = Life((0, decision("a")), (1, decision("b")))

    def mark(position, note):
        return life.queries.ask(wire.SetBookmark("golem", position, START, note))

    assert "bardo clip" in mark(1, "x").message
    life.queries = QueryHandler(
        life.queries.archive, bookmarks=BookmarksBeside(life.queries.archive.log, tmp_path / "log")
    )
    mark(2, "two"), mark(1, "one\x1b"), mark(2, "again")
    with (tmp_path / "log.bookmarks").open("ab") as file:
        file.write(b'{"bardo":"bookm')
    assert [m.note for m in mark(0, "").bookmarks] == ["", "one\ufffd", "again"]
    assert [m.position for m in mark(1, None).bookmarks] == [0, 2]
    assert "no event at" in mark(3, "x").message
    assert "500 characters" in mark(1, "x" * 501).message
