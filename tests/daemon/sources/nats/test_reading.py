"""A daemon on a real server, fed by a client that is not ours."""

import asyncio
import base64
import json
import shutil
import socket
import time

import pytest

from bardo_daemon.server.alert_rule import AlertRule
from bardo_daemon.sources.nats import consumer, reader, refused_messages
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger
from bardo_proto import wire
from bardo_proto.transport.client import Client
from tests.daemon.sources.support import Stored, capturing, said
from tests.support.faults import set_disk_full
from tests.support.logs import decision, jsonl, marker, mood
from tests.support.processes import eventually


def ask(home, query):
    with Client(home.address, 30) as client:
        return client.ask(query)


def acknowledged(server):
    return [each["ack_floor"]["stream_seq"] for each in server.consumers]


def aside(running):
    path = running.home.path / "set-aside.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_it_makes_the_stream_and_a_durable_consumer_and_takes_golems_from_subjects(
    clusters, daemon
):
    server = clusters()
    running = daemon(server.url)
    eventually(lambda: running.told("reading the stream"))
    server.publish("ann", *said(1))
    server.publish("north.b%2E%20b", *said(2))
    server.publish("v1.cyd", decision("3", golem_id="v1.cyd"))
    running.comes_to([1, 2, 3])
    assert [row.golem for row in running.rows] == ["ann", "b. b", "v1.cyd"]
    eventually(lambda: acknowledged(server) == [3])
    [config] = [each["config"] for each in server.consumers]
    assert config["durable_name"] and not {"deliver_subject", "filter_subject"} & config.keys()


def test_nothing_is_acknowledged_on_a_full_disk_and_viewers_still_see_it(server, bardo):
    process, log = bardo.daemon("--nats", server.url), Stored(bardo.home)
    server.publish("ann", *said(1))
    eventually(lambda: acknowledged(server) == [1])
    set_disk_full(process, True)
    # More than a consumer's default max_ack_pending.
    server.publish("ann", *said(*range(2, 1201)), at_once=True)
    eventually(lambda: ask(bardo.home, wire.GetStatus()).events == 1200)
    assert acknowledged(server) == [1] and log.numbers == [1]
    set_disk_full(process, False)
    log.comes_to(range(1, 1201))
    eventually(lambda: acknowledged(server) == [1200])


def test_what_was_delivered_to_a_daemon_that_died_before_its_commit_comes_again(server, bardo):
    process = bardo.daemon("--nats", server.url)
    server.publish("ann", *said(1))
    eventually(lambda: acknowledged(server) == [1])
    set_disk_full(process, True)
    server.publish("ann", *said(2, 3))
    eventually(lambda: server.consumers[0]["num_ack_pending"] == 2)
    process.kill()
    process.wait()
    server.publish("ann", *said(4))
    bardo.daemon("--nats", server.url)
    Stored(bardo.home).comes_to([1, 2, 3, 4])


@pytest.mark.parametrize("later", [(), (4,)], ids=["at the end", "in the middle"])
def test_a_delivery_that_is_lost_on_the_way_keeps_its_turn(server, daemon, monkeypatch, later):
    hear, lost = consumer.Consumer._hear, []

    def lossy(self, message):
        if b'"3"' in message.body and not lost:
            return lost.append(message)
        return hear(self, message)

    monkeypatch.setattr(consumer.Consumer, "_hear", lossy)
    server.publish("ann", *said(1, 2, 3, *later))
    running = daemon(server.url)
    running.comes_to([1, 2, 3, *later])
    assert lost and not running.losses.missing


def test_a_redelivery_is_not_stored_again(server, daemon, monkeypatch):
    async def refuse(self, message):
        if message.sequence == 1 and not refusals:
            refusals.append(await self._link.publish(message.ack_subject, b"-NAK"))

    refusals = []
    monkeypatch.setattr(consumer.Consumer, "acknowledge_through", refuse)
    running = daemon(server.url)
    server.publish("ann", *said(1))
    eventually(lambda: any(each["delivered"]["consumer_seq"] == 2 for each in server.consumers))
    server.publish("ann", *said(2))
    running.comes_to([1, 2])


def test_a_restored_log_reads_again_what_its_consumer_had_acknowledged(server, daemon, tmp_path):
    server.publish("ann", *said(1))
    running = daemon(server.url)
    running.comes_to([1])
    running.stop()
    shutil.copy(running.home.log, tmp_path / "backup")
    running = daemon(server.url)
    server.publish("ann", *said(2, 3))
    eventually(lambda: acknowledged(server) == [3])
    running.stop()
    shutil.copy(tmp_path / "backup", running.home.log)
    daemon(server.url).comes_to([1, 2, 3])
    assert len(server.consumers) == 1


@pytest.mark.parametrize(("group", "missing"), [("", 3), ("/north", 1)])
def test_a_rebuild_says_that_the_start_is_gone(clusters, daemon, group, missing):
    server = clusters()
    server.create_stream("OWN_NAME", max_msgs=2)
    server.publish("north.ann", *said(1, 2, 3, 4, 5))
    running = daemon(server.url + group)
    running.comes_to([4, 5])
    [warning] = [entry for entry in running.journal if "start is gone" in entry["event"]]
    assert (warning["messages"], running.losses.missing) == (3, missing)


@pytest.mark.parametrize(("group", "missing"), [("", 3), ("/north", 1)])
def test_messages_that_expire_under_a_stalled_daemon_are_counted(
    server, daemon, monkeypatch, group, missing
):
    running, pull = daemon(server.url + group), consumer.Consumer._pull
    server.publish("north.ann", *said(1))
    running.comes_to([1])
    stalled = []

    async def stall(self):
        stalled.append(True)
        await asyncio.sleep(reader._SURVEY_EVERY_S)
        while consumer.Consumer._pull is stall:
            await asyncio.sleep(0.02)
        await pull(self)

    monkeypatch.setattr(consumer.Consumer, "_pull", stall)
    eventually(lambda: stalled)
    # The server may keep the last pull open a little longer than the daemon does.
    eventually(lambda: not server.api("CONSUMER.LIST.BARDO")["consumers"][0]["num_waiting"])
    server.publish("north.ann", *said(2, 3, 4, 5))
    server.api("STREAM.PURGE.BARDO", keep=1)
    monkeypatch.setattr(consumer.Consumer, "_pull", pull)
    running.comes_to([1, 5])
    assert running.losses.missing == missing


@pytest.mark.parametrize("is_watching", [True, False])
@pytest.mark.parametrize("after", [(3,), (3, 4, 5)], ids=["shorter", "longer"])
def test_a_stream_that_is_deleted_and_made_again_is_read_from_its_start(
    server, daemon, is_watching, after
):
    server.publish("ann", *said(1, 2))
    running = daemon(server.url)
    running.comes_to([1, 2])
    if not is_watching:
        running.stop()
    server.api("STREAM.DELETE.BARDO")
    eventually(lambda: is_watching or not server.create_stream())
    eventually(lambda: server.api("STREAM.NAMES")["streams"])
    server.publish("ann", *said(*after))
    running = running if is_watching else daemon(server.url)
    running.comes_to([1, 2, *after])
    assert running.told("the stream was replaced, so events may be missing")
    assert running.losses.missing == 1


def test_a_stream_restored_from_an_older_copy_repeats_nothing(server, daemon, tmp_path):
    [node] = server.nodes
    server.publish("ann", *said(1, 2))
    node.process.terminate()
    node.process.wait()
    shutil.copytree(node.folder / "jetstream", tmp_path / "copy")
    node.start()
    server.publish("ann", *said(3))
    running = daemon(server.url)
    running.comes_to([1, 2, 3])
    node.kill()
    shutil.rmtree(node.folder / "jetstream")
    shutil.copytree(tmp_path / "copy", node.folder / "jetstream")
    node.start()
    server.publish("ann", *said(4, 5))
    running.comes_to([1, 2, 3, 4, 5])


def test_changing_the_filters_repeats_nothing_and_fetches_the_rest(server, daemon):
    for number, subject in enumerate(["north.ann", "south.bob", "cyd"], 1):
        server.publish(subject, *said(number))
    running = daemon(server.url, nats_subject=("bardo.events.north.*",))
    running.comes_to([1])
    running.stop()
    running = daemon(server.url)
    running.comes_to([1, 2, 3])
    running.stop()
    running = daemon(server.url, nats_subject=("bardo.events.south.>", "bardo.events.cyd"))
    for number, subject in enumerate(["north.ann", "south.bob", "cyd"], 4):
        server.publish(subject, *said(number))
    eventually(lambda: len(running.numbers) >= 5)
    assert sorted(running.numbers) == [1, 2, 3, 5, 6]


def test_what_cannot_be_read_is_counted_set_aside_and_acknowledged(clusters, daemon):
    server = clusters(settings="max_payload: 4MB")
    server.create_stream()
    running = daemon(server.url)
    server.publish("ann", *said(1), b"{broken", b"", b"\xff\xfe", decision("x" * 2_000_000))
    server.publish("ann", decision("0", golem_id="bob"))
    server.publish("ann", *said(2), headers={"Status": "404", "Bardo-Age": "nan"})
    running.comes_to([1, 2])
    eventually(lambda: acknowledged(server) == [7])
    assert running.losses.refused == 5
    broken, empty, binary, huge, impostor = aside(running)
    assert (broken["sequence"], broken["subject"]) == (2, "bardo.events.ann")
    assert (broken["body"], empty["body"]) == ("{broken", "") and "JSON" in broken["cause"]
    assert base64.b64decode(binary["body_base64"]) == b"\xff\xfe"
    assert huge["bytes"] > 2_000_000 and len(huge["body"]) == refused_messages.MAX_BODY_BYTES
    assert impostor["cause"] == "its golem_id is bob, but its subject names ann"
    assert (running.home.path / "set-aside.jsonl").stat().st_mode & 0o077 == 0


def test_a_subject_or_headers_that_are_not_text_hold_nothing_up(server, daemon):
    with socket.create_connection(("127.0.0.1", server.nodes[0].port)) as plain:
        plain.sendall(b'CONNECT {"verbose":false,"headers":true}\r\n')
        odd = [b"NATS/1.0\r\nA: \xff\r\n\r\n", b"NATS/1.0 \xff\xff\xff \xff\r\n\r\n", b"\r\n\r\n"]
        for number, (subject, head) in enumerate(
            zip([b"\xe9", b"a\fb", b"\v"], odd, strict=True), 1
        ):
            body = head + json.dumps(decision(str(number))).encode()
            plain.sendall(
                b"HPUB bardo.events.%b %d %d\r\n%b\r\n" % (subject, len(head), len(body), body)
            )
        daemon(server.url).comes_to([1, 2, 3])


def test_a_message_of_several_lines_is_stored_once_though_a_commit_cut_it(
    server, daemon, monkeypatch
):
    lines = jsonl(*said(1)) + b"{broken\n" + jsonl(*said(2, 3)).rstrip()
    server.publish("ann", lines, headers={"Bardo-Lines": "0 nan -1 1e99", "Bardo-Dropped": "2"})
    offer = SourceSender.offer
    with monkeypatch.context() as patch:
        patch.setattr(
            SourceSender, "offer", lambda self, *event: self.taken < 3 and offer(self, *event)
        )
        running = daemon(server.url)
        running.comes_to([1, 2])
        running.stop()
    running = daemon(server.url)
    running.comes_to([1, 2, 3])
    assert (running.losses.refused, running.losses.dropped, running.losses.missing) == (1, 2, 0)
    assert {(line["sequence"], line["body"]) for line in aside(running)} == {(1, "{broken")}


def test_the_set_aside_file_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(refused_messages, "MAX_FILE_BYTES", 1000)
    kept = refused_messages.RefusedMessages(tmp_path / "aside", ThrottledLogger(capturing()[0]))
    for number in range(100):
        kept.keep(consumer.StreamMessage("s", {}, b"", number, 0, 0, None, ""), b"x", 1, "broken")
    older, newer = (tmp_path / "aside.1").read_text(), (tmp_path / "aside").read_text()
    numbers = [json.loads(line)["sequence"] for line in (older + newer).splitlines()]
    assert len(older + newer) <= 2000 and numbers == list(range(numbers[0], 100))


def test_more_bytes_than_one_pull_holds(server, daemon):
    server.publish("ann", *(decision(str(n), padding="x" * 900_000) for n in range(20)))
    running = daemon(server.url)
    running.comes_to(range(20))
    assert not running.told("cannot read the stream")


def test_a_steady_flow_outlasts_its_pulls(server, daemon, monkeypatch):
    monkeypatch.setattr(consumer, "_PULL_S", 0.02)
    running = daemon(server.url)
    eventually(lambda: running.told("reading the stream"))
    server.publish("ann", *said(*range(1000)))
    running.comes_to(range(1000))
    assert not running.told("cannot read the stream")


def test_our_ids_outlast_the_duplicate_window_and_other_clients_ids_may_recur(clusters, daemon):
    server = clusters()
    server.create_stream(duplicate_window=100_000_000)
    ours, theirs = {"Nats-Msg-Id": "run-1", "Bardo-Age": "0"}, {"Nats-Msg-Id": "1"}

    def stored_as(count, number, headers):
        server.publish("ann", *said(number), headers=headers)
        return len(server.messages) == count

    for count, (number, headers) in enumerate([(1, ours), (1, ours), (2, theirs), (3, theirs)], 1):
        eventually(lambda each=(count, number, headers): stored_as(*each))
    daemon(server.url).comes_to([1, 2, 3])


def test_a_stream_that_forgets_what_is_acknowledged_is_left_alone(clusters, daemon):
    server = clusters()
    server.create_stream(retention="workqueue")
    running = daemon(server.url)
    [warning] = eventually(lambda: running.told("cannot read the stream"))
    assert "retention must be limits" in warning["cause"] and not server.consumers


@pytest.mark.parametrize("agent_ahead_s", [-600, 0, 600])
def test_times_come_from_the_stream_whenever_it_is_read(server, daemon, agent_ahead_s):
    running, stamp = daemon(server.url), round(time.time() + agent_ahead_s, 3)
    server.publish("ann", mood(0, 0, 0), decision("1", timestamp=stamp))
    server.publish("bob", decision("2", timestamp=stamp))
    server.publish("cyd", *said(3), headers={"Bardo-Age": "30"})
    running.comes_to([1, 2, 3])
    running.stop()
    running = daemon(server.url)
    server.publish("bob", marker(), *said(4), decision("5", timestamp=stamp + 10**6))
    running.comes_to([1, 2, 3, 4, 5])
    rebuilt = daemon(server.url, home="rebuilt")
    rebuilt.comes_to([1, 2, 3, 4, 5])
    times = [row.time for row in running.rows]
    assert [row.time for row in rebuilt.rows] == times
    stamps = [message.time.timestamp() for message in server.messages]
    expected = [stamps[0], stamp, stamps[3] - 30]
    assert [times[0], times[2], times[3]] == pytest.approx(expected, abs=1e-5, rel=0)


@pytest.mark.parametrize("daemon_ahead_s", [-600, 600])
def test_a_golem_is_live_though_the_daemons_clock_is_off(
    server, daemon, monkeypatch, daemon_ahead_s
):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + daemon_ahead_s)
    running, began = daemon(server.url), true_time()
    server.publish("ann", *said(1))
    running.comes_to([1])
    [golem] = ask(running.home, wire.GetStatus()).golems
    assert began <= golem.end < golem.now <= true_time() + 1


def test_a_golem_is_not_called_silent_while_its_events_wait_to_be_read(server, daemon, monkeypatch):
    server.publish("ann", *said(1, 2, 3))
    offer, is_held = SourceSender.offer, True
    monkeypatch.setattr(
        SourceSender,
        "offer",
        lambda self, *event: not (is_held and self.taken) and offer(self, *event),
    )
    running = daemon(server.url, alerts=(AlertRule("quiet", "silence", after_s=0.2),))
    running.comes_to([1])
    time.sleep(1.2)
    assert not running.told("alert")
    is_held = False
    eventually(lambda: running.told("alert"))
