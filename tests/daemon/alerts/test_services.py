import asyncio
import contextlib
import email
import email.policy
import json
import socketserver
import threading

import apprise.plugins.discord
import apprise.plugins.slack
import pytest

from bardo_daemon.alerts.actions import ActionFailed, act
from bardo_daemon.server.alert_rule import AlertRule
from tests.support.alerts import SECRET, configure, rule, webhook
from tests.support.logs import jsonl
from tests.support.processes import eventually
from tests.support.runs import ended, prompt

HOSTILE = "ann failed: <!channel> @everyone [safe](http://127.0.0.1/x)"
ALERT = json.dumps({"rule": "r", "when": "failed", "text": HOSTILE, "others": []}).encode()


def notify(url):
    asyncio.run(act(AlertRule("r", "failed", notify=url), ALERT))


def host_of(url):
    return url.split("/")[2]


@pytest.mark.parametrize(
    ("plugin", "address", "url"),
    [
        (apprise.plugins.slack.NotifySlack, "webhook_url", "slack://T1JJ3T3L2/A1BRTD4JD/TIiajk"),
        (apprise.plugins.discord.NotifyDiscord, "notify_url", "discord://1234567890/abcdefgh"),
    ],
)
def test_a_chat_gets_the_sentence_with_no_mention_or_link(monkeypatch, plugin, address, url):
    with webhook(200) as (mock, requests), contextlib.suppress(ActionFailed):
        monkeypatch.setattr(plugin, address, mock)
        notify(url)  # Slack's own answer would be "ok"
    [(_, _, body)] = requests
    sent = json.dumps(body, ensure_ascii=False)
    assert "ann failed" in sent and "github" not in sent
    assert not any(markup in sent for markup in ("<!", "@everyone", "]("))


def test_mail_gets_it_as_text():
    received = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 mock\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    received.append(b"".join(iter(self.rfile.readline, b".\r\n")))
                self.wfile.write(
                    b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n"
                )

    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        notify(f"mailto://127.0.0.1:{server.server_address[1]}?from=a@x.example&to=b@x.example")
    message = email.message_from_bytes(received[0], policy=email.policy.default)
    assert message["subject"] == "Bardo: r"
    assert "ann failed" in message.get_body(("plain", "html")).get_content()


def test_a_refusal_is_retried_and_does_not_name_the_url():
    with webhook(500) as (mock, _), pytest.raises(ActionFailed) as failure:
        notify(f"ntfy://{host_of(mock)}/{SECRET}?mode=private")
    assert not failure.value.is_final and SECRET not in str(failure.value)


def test_a_failed_run_reaches_ntfy_through_the_daemon(bardo):
    with webhook(200) as (mock, requests):
        configure(
            bardo, rule(when="failed", notify=f"ntfy://{host_of(mock)}/{SECRET}?mode=private")
        )
        checked = bardo.run("daemon", "--check").stdout.decode()
        assert "notifies by ntfy" in checked and SECRET not in checked
        bardo.daemon()
        bardo.run("emit", stdin=jsonl(prompt("Ship it"), ended(error="403 Forbidden")))
        eventually(lambda: requests)
    assert requests[0][2]["message"] == "golem: “Ship it” failed: 403 Forbidden"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"when": "done", "notify": f"nothing://{SECRET}"}, "not a URL that Apprise knows"),
        ({"when": "cost"}, "`above` is missing"),
        ({"when": "cost", "above": "5"}, "a number of dollars"),
    ],
)
def test_a_wrong_rule_is_refused(bardo, keys, cause):
    configure(bardo, rule(**keys))
    said = bardo.run("daemon", "--check", exit=2).stderr.decode()
    assert cause in said and SECRET not in said
