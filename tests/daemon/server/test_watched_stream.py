import pytest

from bardo_daemon.server.watched_stream import WatchedStream
from bardo_proto import wire
from tests.support.live import Live
from tests.support.logs import START, marker, mood


class Watching(Live):
    """This runs a stream as the loop would, on the test's clock."""

    def watch(self, name, *rates):
        self.stream = WatchedStream(name, self.queries)
        topics = [wire.paced_topic(name, rate) for rate in rates]
        self.stream.ask_for({topic: wire.pace_of(topic)[1] for topic in topics})

    def run(self, seconds):
        """Give the rate and the snapshot of each frame, and the time of each cue."""
        until, frames, cues = self.now + seconds, [], []
        self.stream.notice_changes()
        while (due := max(self.stream.due, self.now)) < until:
            self.now = due
            cues += [self.now for _ in self.stream.advance(self.now)]
            topics, snapshot = self.stream.frame(self.now) or ([], None)
            frames += [(wire.pace_of(topic)[1], snapshot) for topic in topics]
            self.stream.notice_changes()
        self.now = until
        return frames, cues


@pytest.fixture
def daemon():
    (daemon := Watching()).send(mood(0, 0, 0))
    return daemon


def test_the_plain_topic_keeps_sixty_a_second_beside_slower_ones(daemon):
    assert wire.paced_topic("live/golem", 60) == b"frame/live/golem\n"
    daemon.watch("live/golem", 60, 20, 1)
    rates = [rate for rate, _ in daemon.run(2.99)[0]]
    assert [rates.count(rate) for rate in (60, 20, 1)] == [180, 60, 3]


def test_slow_frames_fall_just_after_round_times(daemon):
    daemon.now += 0.137
    daemon.watch("live/golem", 4)
    assert all(seen.time % 0.25 < 0.005 for _, seen in daemon.run(2)[0][1:])


@pytest.mark.parametrize(("event", "within_s"), [(marker(), 0.001), (mood(1, 1, 1), 0.11)])
def test_news_does_not_wait_for_the_next_slow_frame(daemon, event, within_s):
    daemon.watch("live/golem", 1)
    daemon.run(0.05)
    daemon.send(event)
    assert [seen.position for _, seen in daemon.run(within_s)[0]] == [2]
    assert daemon.run(0.5)[0] == []


def test_a_slowly_watched_playback_keeps_time_and_a_pause_adds_none(daemon):
    daemon.now += 2.7
    daemon.send(marker())
    daemon.now += 100
    name = daemon.queries.ask(wire.Play("golem", at=START, paused=True)).stream
    daemon.watch(name, 1)
    daemon.run(5.4)
    daemon.queries.ask(wire.Play("golem", name, paused=False))
    began = daemon.now
    assert daemon.run(4)[1] == [pytest.approx(began + 2.7, abs=0.02)]
