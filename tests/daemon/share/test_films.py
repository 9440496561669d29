"""Casts and GIFs, read back as a player would."""

import io
import json
import math
import os
import subprocess
from importlib.util import find_spec
from sys import executable

import numpy as np
import pyte
import pytest
from PIL import Image, ImageSequence

from bardo_cli.arguments.privacy import Privacy
from bardo_cli.hosting import film_frames
from bardo_cli.output.gif import write_gif
from bardo_proto.errors import BardoError
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.paint.canvas import BOLD, REVERSE, UNDERLINE, Canvas
from bardo_viewer.paint.image import shape_of, to_image
from tests.daemon.share.support import cut, token
from tests.support.logs import Life, decision, jsonl, marker, mood, stamped
from tests.support.screen import Glyphs

SIZE = 60, 20
LIFE = (0, mood(0, 0, 0)), (1, marker()), (1, decision("Hold the line."))
LATE = (*LIFE[:2], (3, decision("Hold the line.")))


@pytest.fixture
def font():
    try:
        shape_of("a", False)
    except BardoError:
        pytest.skip("this machine has no font to draw with")


def filmed(form, timed, *bounds, speed=1.0, fps=None, idle_limit_s=5.0, screen="hearth", size=SIZE):
    direction = film_frames.FilmSettings(
        size, speed, fps, idle_limit_s, False, Preferences(screen, "truecolor", "unicode")
    )
    film_frames.write_film(
        form,
        cut(Life(*timed).queries.ask, *bounds),
        Privacy((), False),
        direction,
        file := io.BytesIO(),
    )
    return file.getvalue()


def screens(cast):
    glyphs = Glyphs()
    for line in cast.splitlines()[1:]:
        time, _, data = json.loads(line)
        glyphs.feed(data.encode())
        yield time, glyphs.text


def pictures(gif):
    time = 0
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(gif))):
        yield time / 1000, np.array(frame.convert("RGB"), int)
        time += frame.info["duration"]


def lead_of(frames):
    """From the latest onset to the first frame with the text."""
    onset, rippling = None, False
    for time, text in frames:
        onset, rippling = time if "∿" in text and not rippling else onset, "∿" in text
        if "Hold" in text:
            return time - onset
    raise AssertionError("the text was never shown")


@pytest.mark.parametrize("life", [LIFE, LATE], ids=["early", "late"])
@pytest.mark.parametrize(("speed", "fps"), [(1, None), (0.5, 10), (20, 12), (1000, 50)])
def test_the_lead_holds_in_a_cast(life, speed, fps):
    assert 0.2 <= lead_of(screens(filmed("cast", life, speed=speed, fps=fps))) <= 0.5


@pytest.mark.parametrize(("speed", "fps"), [(1, None), (50, 15)])
def test_the_lead_holds_in_a_gif_which_shows_what_the_cast_does(font, speed, fps):
    def shows(picture, cells, glyph):
        """Whether the brighter pixels of one of these cells have the glyph's shape."""
        shape = np.array(shape_of(glyph, False), float)[:, :9].ravel()
        blocks = (picture[18 * y : 18 * y + 18, 9 * x : 9 * x + 9].sum(2).ravel() for y, x in cells)
        return any(b.std() and np.corrcoef(b, shape)[0, 1] > 0.9 for b in blocks)

    texts = [text for _, text in screens(filmed("cast", LIFE, speed=speed, fps=fps or 10))]

    def cells_of(word):
        lines = [pair for text in texts for pair in enumerate(text.split("\n"))]
        return {(y, line.find(word)) for y, line in lines if word in line}

    gut, head = cells_of("∿"), cells_of("Hold")
    read = (
        (time, "∿" * shows(picture, gut, "∿") + "Hold" * shows(picture, head, "H"))
        for time, picture in pictures(filmed("gif", LIFE, speed=speed, fps=fps))
    )
    assert 0.2 <= lead_of(read) <= 0.5


def test_a_gif_stays_true_to_its_frames(font):
    stages = Life((0, mood(1, 0, 1)), (0.5, mood(-1, 1, -1)), (1, marker())).play(2, fps=10)
    frames = [(now, stage.frame(now, *SIZE)) for now, stage in stages]
    frames.append((2.0, words := Canvas(*SIZE, 0x101020)))
    for y, style in enumerate((0, BOLD, REVERSE, UNDERLINE)):
        words.write(1, 2 * y, "Wide 漢 and é", 0xE0C080, style)
    write_gif(frames, SIZE, file := io.BytesIO())
    for (now, canvas), (time, picture) in zip(frames, pictures(file.getvalue()), strict=True):
        error = abs(picture - np.array(to_image(canvas), int))
        assert time == pytest.approx(now)
        assert error.mean() < 1.5
        assert (error > 40).mean() < 0.001


def test_a_gif_is_written_as_it_is_filmed(font):
    file, sizes = io.BytesIO(), []

    def frames():
        for index in range(6):
            sizes.append(file.tell())
            yield index / 10, Canvas(4, 2, 0x202020 * index)

    write_gif(frames(), (4, 2), file)
    assert sizes[1:] == sorted(set(sizes[1:]))


def test_idle_time_is_cut_short_and_the_end_is_held():
    life = (0, mood(0, 0, 0)), (3600, decision("At last."))
    frames = list(screens(filmed("cast", life, idle_limit_s=2)))
    shown_at = next(time for time, text in frames if "At last." in text)
    assert shown_at == pytest.approx(2.2, abs=0.25)
    assert frames[-1][0] - shown_at >= 1.5
    with pytest.raises(BardoError, match="1h 00m 02s"):
        filmed("cast", life, idle_limit_s=math.inf)


def test_a_range_opens_with_its_history_and_takes_back_no_words():
    life = (0, decision("Before.")), (4, marker()), (4, token("Hold ")), (6, token("on."))
    texts = [text for _, text in screens(filmed("cast", life, 5, 6))][1:]
    assert all("Hold" in text and "∿" not in text for text in texts)
    assert ("Hold on." in texts[0], "Hold on." in texts[-1]) == (False, True)


def test_a_burst_is_played_without_falling_behind():
    life = [(0, mood(0, 0, 0))] * 2500 + [(0, decision("The last."))]
    assert "The" in dict(screens(filmed("cast", life, fps=10)))[0.1]


@pytest.mark.parametrize(("screen", "words"), [("log", "daimon.appraisal"), ("hearth", "─◉")])
def test_a_film_has_the_panels_that_a_viewer_would_fetch(screen, words):
    frames = list(screens(filmed("cast", LIFE, screen=screen, size=(100, 30), fps=10)))
    assert words in frames[-1][1]
    assert 0.2 <= lead_of(frames) <= 0.5


def test_the_flash_limit_holds(font, monkeypatch):
    def strobe(*_):
        return ((n / 20, Canvas(*SIZE, 0xFFFFFF * (n % 2))) for n in range(40))

    monkeypatch.setattr(film_frames, "_perform", strobe)
    swings = [time for time, _ in pictures(filmed("gif", LIFE))][1:]
    assert 0 < max(sum(time <= t <= time + 1 for t in swings) for time in swings) <= 6


def test_the_suffix_chooses_the_format_and_a_cast_leaves_the_terminal_as_it_was(bardo, tmp_path):
    (log := tmp_path / "life.jsonl").write_bytes(jsonl(*stamped(*LIFE)))
    bardo.run("export", log, "--size", "70x22", "--ascii", "-o", cast := tmp_path / "life.cast")
    header, *events = map(json.loads, cast.read_bytes().splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, 70, 22)
    assert [time for time, *_ in events] == sorted(time for time, *_ in events)
    played, screen = "".join(data for *_, data in events), pyte.Screen(70, 22)
    pyte.Stream(screen).feed(played)
    assert played.isascii()
    assert "Hold the line." in "".join(screen.display)
    assert (screen.cursor.hidden, screen.cursor.attrs) == (False, screen.default_char)
    assert (screen.cursor.x, screen.cursor.y, pyte.modes.DECAWM in screen.mode) == (0, 21, True)


@pytest.mark.skipif(not find_spec("asciinema"), reason="asciinema is not installed")
def test_asciinema_plays_it(tmp_path):
    (cast := tmp_path / "life.cast").write_bytes(filmed("cast", LIFE))
    done = subprocess.run(
        [executable, "-m", "asciinema", "play", "--speed", "100", cast],
        env=os.environ | {"ASCIINEMA_CONFIG_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
        capture_output=True,
        check=True,
        start_new_session=True,
    )
    events = map(json.loads, cast.read_bytes().splitlines()[1:])
    assert done.stdout.decode() == "".join(data for *_, data in events)
