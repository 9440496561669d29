"""The receiver under many exporters, large requests and other users."""

import contextlib
import http.client
import json
import os
import resource
import shutil
import socket
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bardo_daemon.sources.otlp import peer_user
from bardo_daemon.spans.attribute_size_limit import fitted
from tests.daemon.spans.support import Receiver, chat, exported, of_type, request, words
from tests.support.processes import eventually

AS_JSON = {"Content-Type": "application/json"}


def test_a_thousand_exporters_keep_their_connections(bardo):
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    receiver = Receiver(bardo)
    with contextlib.ExitStack() as stack:
        links = [http.client.HTTPConnection("127.0.0.1", receiver.port) for _ in range(1000)]
        for turn in range(2):
            for number, link in enumerate(links):
                stack.callback(link.close)
                body = request(chat(1000 * turn + number), service=f"g{number % 50}")
                link.request("POST", "/v1/traces", json.dumps(body), AS_JSON)
                link.auto_open = False
            replies = [link.getresponse() for link in links]
            assert {(reply.status, reply.read()) for reply in replies} == {(200, b"{}")}
    assert len(of_type(exported(bardo), "call.ended")) == 2000


def test_a_request_of_nearly_64_mib_is_stored_and_a_refused_one_is_counted(bardo):
    receiver, body = Receiver(bardo), json.dumps(request(chat(0, "Large."))).encode()
    assert receiver.store(body.ljust(64 << 20)).status_code == 200
    assert receiver.post(body.ljust((64 << 20) + 1)).status_code == 413
    with socket.create_connection(("127.0.0.1", receiver.port)) as stranger:
        stranger.sendall(b"\x16\x03\x01 a TLS greeting\r\n\r\n")
        assert stranger.recv(100)
    eventually(lambda: bardo.json("status", "--json")["refused"] == 2)
    assert words(exported(bardo)) == ["Large."]


def test_a_sender_that_asks_before_its_body_is_told_to_go_on(bardo):
    receiver = Receiver(bardo)
    with socket.create_connection(("127.0.0.1", receiver.port)) as link:
        head = "POST /v1/traces HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
        link.sendall(f"{head}Content-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in link.recv(100)
        link.sendall(b"{}")
        assert b" 200 " in link.recv(100)


def test_a_daemon_that_was_killed_can_take_its_port_again(bardo):
    receiver = Receiver(bardo)
    receiver.store(request(chat(0)))
    receiver.process.kill()
    receiver.process.wait()
    bardo.daemon("--otlp", receiver.port)
    assert eventually(lambda: receiver.store(request(chat(1)))).status_code == 200


@pytest.mark.skipif(os.geteuid() != 0 or sys.platform != "linux", reason="it changes its user")
def test_another_user_needs_the_token(bardo, tmp_path):
    def post_as_nobody(port, headers):
        os.seteuid(65534)  # a socket belongs to the user that made it
        try:
            link = http.client.HTTPConnection("127.0.0.1", port)
            link.sock = socket.socket()
        finally:
            os.seteuid(0)
        with contextlib.closing(link):
            link.sock.connect(("127.0.0.1", port))
            link.request("POST", "/v1/traces", json.dumps(request(chat(0))), AS_JSON | headers)
            return link.getresponse().status

    receiver = Receiver(bardo)
    assert post_as_nobody(receiver.port, {}) == 403
    receiver.process.terminate()
    receiver.process.wait()
    (token := tmp_path / "token").write_text("sesame-9")
    receiver = Receiver(bardo, "--otlp-token-file", token)
    assert post_as_nobody(receiver.port, {"Authorization": "Bearer sesame-9"}) == 200


@pytest.mark.parametrize("find", [peer_user._user_by_proc, peer_user._user_by_lsof])
def test_a_connections_user_is_known_only_while_it_is_open(find):
    if not (sys.platform == "linux" if find is peer_user._user_by_proc else shutil.which("lsof")):
        pytest.skip("this system has no such list of sockets")
    with socket.create_server(("127.0.0.1", 0)) as door:
        theirs = socket.create_connection(door.getsockname())
        ends = theirs.getsockname(), door.getsockname()
        assert find(*ends) == os.geteuid()
        theirs.close()
        assert find(*ends) is None


@given(
    st.recursive(
        st.text(max_size=300)
        | st.floats()
        | st.integers()
        | st.just('["a", {"b": "' + "c" * 99 + '"}]'),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    ),
    st.integers(30, 400),
)
def test_whatever_is_cut_fits(value, size):
    for holder in ([value], {"key": value}):
        assert len(msgspec.json.encode(fitted(holder, size))) <= size
