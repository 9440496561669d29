import json

import pytest

from bardo_sim.market import EPOCH
from bardo_viewer.atlas.crypt.spiral import GAP
from bardo_viewer.commands.controls import Controls
from tests.daemon.world.support import Many, born, died, insight, sync
from tests.support.frames import glyph_mask
from tests.viewer.atlas.world.drawing import drawn, stage_at


def lineage(passed="ace"):
    """`old` writes a to f, and `mid` g and h. Both pass some on, and die."""
    return [
        (0, "old", born(generation=0)),
        *((1, "old", insight(id, tick=3847)) for id in "abcdef"),
        (2, "old", sync("mid", entry_ids=[*passed])),
        (300, "old", died(cause="hunger", tick=4200)),
        (301, "mid", born(generation=1, predecessor_id="old")),
        *((302, "mid", insight(id)) for id in "gh"),
        (303, "mid", sync("sim", entry_ids=["g"])),
        (600, "mid", died(cause="age")),
        (601, "sim", born(generation=2, predecessor_id="mid")),
        (602, "sim", insight("i")),
    ]


def opened(stage):
    text = stage.frame(0, 120, 40).text()
    return "".join(id for id in "abcdefghi" if f"about {id}" in text)


@pytest.mark.parametrize(("passed", "lost"), [("ace", "bdfh"), ("abcdef", "h"), ("f", "abcdeh")])
def test_the_drawn_gaps_are_exactly_the_entries_never_passed_on(passed, lost):
    stage, by_mouse, by_keys = stage_at(Many(lineage(passed)), 602, "spiral"), [], []
    for y, x in zip(*glyph_mask(stage.frame(0, 120, 40), GAP)[:, :76].nonzero(), strict=True):
        Controls(stage).click(x, y)
        by_mouse.append(opened(stage))
    stage.view.pick = None
    for _ in range(9):
        Controls(stage).press("down")
        by_keys.append(opened(stage))
    assert sorted(by_mouse) == sorted({*by_keys}) == [*lost]


def test_the_spiral_is_broken_at_a_gap_and_whole_where_the_entry_was_passed_on():
    broken, whole = (drawn(Many(lineage(some)), 602, "spiral") for some in ("ace", "abcdef"))
    gaps = glyph_mask(broken, GAP) & ~glyph_mask(whole, GAP)
    assert gaps.sum() == 3 and (whole.glyph[gaps] > 0x2800).all()
    for y, x in zip(*gaps.nonzero(), strict=True):
        assert (broken.glyph[y, x - 1 : x + 2] < 0x2800).all()


def test_a_gap_tells_who_lost_it_and_when_and_leads_to_its_event():
    many = Many(lineage("acdef"))
    text = drawn(many, 602, "spiral", ["down"]).text()
    assert all(words in text for words in ("Gen 0: old", "about b", "3,847", "4,200"))
    assert "grimoire.insight" in drawn(many, 602, "spiral", ["down", "enter"]).text()


def test_another_lineage_is_reached_from_its_niche_or_by_a_key():
    many = Many([*lineage(), *((603, "owl", one) for one in (born(), insight("z"), died()))])
    many.add([(604, "sim", insight("j"))])
    for keys in (["down", "tab", "down"], ["tab", "n", "down"]):
        assert "about z" in drawn(many, 604, "crypt", keys).text()
    assert "about z" not in drawn(many, 604, "crypt", ["tab", "down"]).text()


@pytest.mark.parametrize("place", ["crypt", "spiral"])
def test_with_no_dead_it_says_so_in_plain_words(place):
    assert "Nobody has died" in drawn(Many([(0, "sim", born())]), 1, place).text()


def test_the_wall_turns_its_pages_to_the_oldest_grave():
    many = Many([*((n, f"g{n:02}", died()) for n in range(40)), (41, "sim", born())])
    first, last = (drawn(many, 41, "crypt", keys).text() for keys in ([], ["up"]))
    assert "g39" in first and "g00" not in first and "g00" in last and "g39" not in last


def test_in_a_still_a_grave_opens_at_its_start_and_escape_returns():
    many, keys = Many(lineage()), ["down", "down", "enter"]
    inside, back = (drawn(many, 602, "crypt", k).text() for k in (keys, [*keys, "escape"]))
    assert "⌈ old ⌋" in inside and "hunger" not in inside and "esc crypt" in inside
    assert "⌈ sim ⌋" in back and "2 of 2 · Gen 0: old" in back


@pytest.mark.parametrize("is_live", [True, False])
def test_in_a_terminal_a_grave_plays_and_escape_returns(bardo, terminal, tmp_path, is_live):
    log = tmp_path / "lineage.jsonl"
    stamped = (
        event | {"golem_id": golem, "timestamp": round((EPOCH + at) * 1000)}
        for at, golem, event in lineage()
    )
    log.write_text("".join(json.dumps(event) + "\n" for event in stamped))
    if is_live:
        bardo.daemon()
        bardo.run("emit", stdin=log.read_bytes())
    command = ["watch"] if is_live else ["replay", log, "--at", "end", "--paused"]
    # Any narrower, and a rewound viewer says how far behind it is in place of the date.
    viewer = terminal(
        *command, "--golem", "sim", "--screen", "crypt", "--undistorted", size=(140, 30)
    )
    viewer.shows("2 dead")
    viewer.pty.type("\x1b[A\r")
    viewer.shows("⌈ old ⌋")
    viewer.shows("REPLAY 1× · 2026-01-01 00:00:", "woke")
    viewer.pty.type("\x1b")
    viewer.shows("2 of 2", "⌈ sim ⌋")
    assert ("REPLAY" in viewer.text) != is_live
