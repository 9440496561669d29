import json
import os
import time

from tests.support.processes import eventually
from tests.support.transcripts import LONG_AGO, Codex, Gemini


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def age(transcript):
    os.utime(transcript.path, (transcript.time, transcript.time))
    return transcript


def test_nothing_is_read_until_it_is_asked_for(bardo, session, hook, becomes):
    written = session("private").prompt("Go")
    bardo.daemon()
    hook("Stop", transcript_path=str(written.path))
    becomes(status="done")
    assert [run["id"] for run in bardo.json("runs", "--json")] == ["s1"]


def test_folders_sessions_and_sub_agents_that_come_later_are_found(
    bardo, user_home, session, becomes
):
    bardo.env |= {"CODEX_HOME": str(user_home / "cx"), "GEMINI_CLI_HOME": str(user_home / "g")}
    bardo.daemon("--agents")
    claude = session().prompt("Go").call("t", "Agent")
    becomes(status="working", calls=1, golem="claude-shop-s1")
    claude.sub_agent("x").prompt("Look").call("r").result("r").say("Seen.")
    becomes(status="working", calls=2)
    claude.result("t").say("Done.")
    becomes(status="done")
    Codex(user_home / "cx/sessions/2026/01/01/rollout-a.jsonl", "c", None).prompt("Go").say("Done.")
    Gemini(user_home / "g/.gemini/tmp/shop/chats/a.jsonl", "g", None).prompt("Go").say("Done.")
    becomes("c", status="done")
    becomes("g", status="done")


def test_a_line_counts_once_it_is_whole(bardo, session, becomes):
    bardo.daemon("--agents")
    claude = session().prompt("Go").call("a").result("a", "é" * 1_500_000).say("Done.")
    whole = claude.path.read_bytes()
    other = session("s2").path
    whole = (
        whole.replace(b'"s1"', b'"s2"').replace(b'"uuid":"', b'"uuid":"2').replace(b"req_", b"req2")
    )
    other.write_bytes(whole[:-100_000])
    becomes("s2", status="working", calls=1)
    with other.open("ab") as file:
        file.write(whole[-100_000:])
    becomes(
        "s2", status="done", calls=1, unknown_records=0, tokens=becomes(status="done")["tokens"]
    )


def test_kills_lose_and_repeat_nothing_and_the_folder_is_untouched(
    bardo, user_home, session, becomes
):
    claude = session(start=LONG_AGO).prompt("Go")
    for round in range(3):
        for number in range(150):
            claude.call(id := f"{round}-{number}").result(id)
        daemon = bardo.daemon("--agents")
        eventually(
            lambda least=150 * round: any(r["calls"] > least for r in bardo.json("runs", "--json"))
        )
        daemon.kill()
        daemon.wait()
    claude.say("Done.")
    before = contents(user_home)
    bardo.daemon("--agents")
    assert becomes(status="done") == bardo.json("runs", claude.path, "--json")[0]
    assert bardo.json("calls", "--json") == bardo.json("calls", claude.path, "--json")
    assert contents(user_home) == before


def test_a_restart_does_not_open_what_is_recorded_even_if_it_was_archived(
    bardo, user_home, session, becomes
):
    codex = age(Codex(user_home / ".codex/sessions/rollout-a.jsonl", "c").prompt("Go").say("Done."))
    daemon = bardo.daemon("--agents")
    age(session("first", LONG_AGO - 100).prompt("Go"))
    becomes("first")
    daemon.terminate()
    daemon.wait()
    # Were it read again, this would be a new run.
    codex.path.write_text(codex.path.read_text().replace('"id":"c"', '"id":"d"'))
    (archive := user_home / ".codex/archived_sessions").mkdir()
    age(codex).path.rename(archive / codex.path.name)
    age(session("second", LONG_AGO - 100).prompt("Go"))
    bardo.daemon("--agents")
    becomes("second")
    assert {run["id"] for run in bardo.json("runs", "--json")} == {"c", "first", "second"}


def test_history_is_taken_newest_first_is_over_at_once_and_raises_no_alert(
    bardo, session, becomes, tmp_path
):
    bardo.home.make_private()
    (bardo.home.path / "config.toml").write_text(
        '[daemon]\nagents = true\n[[alert]]\nwhen = "silence"\nafter = "1s"\n'
    )
    for id, minutes in (("middle", 20), ("newest", 17), ("oldest", 25)):
        age(session(id, time.time() - 60 * minutes).prompt("Go").call("a"))
    with (journal := tmp_path / "journal").open("wb") as file:
        bardo.daemon(stderr=file)
    becomes("oldest", status="lost")
    stored = [json.loads(line)["golem_id"] for line in bardo.run("export").stdout.splitlines()]
    names = [f"claude-shop-{id}" for id in ("newest", "middle", "oldest")]
    assert [*dict.fromkeys(stored)] == names
    assert [golem["name"] for golem in bardo.json("status", "--json")["golems"]] == names
    session("live").prompt("Go")
    eventually(lambda: b"claude-shop-live" in journal.read_bytes())
    assert journal.read_bytes().count(b'"alert"') == 1


def test_a_parent_is_read_before_its_newer_fork(bardo, session, becomes):
    parent = age(session(start=LONG_AGO).prompt("Go").call("a").result("a").say("Done."))
    fork = session("fork", parent.time)
    for line in parent.path.read_text().splitlines():
        fork.write(json.loads(line) | {"sessionId": "fork"})
    fork.prompt("Otherwise").say("Done.")
    bardo.daemon("--agents")
    becomes("fork", status="done", calls=0, title="Otherwise")
    becomes(calls=1)


def test_a_file_that_is_replaced_or_deleted_does_no_harm(bardo, user_home, session, becomes):
    bardo.daemon("--agents")
    gemini = Gemini(user_home / ".gemini/tmp/shop/chats/a.jsonl", "g", None).prompt("Go")
    gemini.call("a", "success", output="fine")
    becomes("g", calls=1)
    heading, *messages = map(json.loads, gemini.path.read_text().splitlines())
    gemini.path.unlink()
    for record in (heading | {"summary": "longer now"}, *messages):
        gemini.write(record)
    gemini.call("b", "success", output="fine too")
    assert becomes("g", calls=2)["tokens"]["output"] == 14
    gemini.path.unlink()
    session().prompt("Go")
    becomes(status="working")
    assert bardo.json("status", "--json")["faults"] == 0


def test_the_daemons_privacy_settings_apply(bardo, session, hook, becomes):
    bardo.home.make_private()
    (bardo.home.path / "config.toml").write_text("[traces]\ncontent = false\n")
    session().prompt("hush").call("a", given={"command": "make hush"})
    hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make hush"})
    assert b"hush" not in b"".join(path.read_bytes() for path in bardo.home.hooks.iterdir())
    bardo.daemon("--agents")
    becomes(status="waiting")
    assert b"hush" not in bardo.run("export").stdout


def test_the_status_line_counts(bardo, session, becomes):
    bardo.daemon("--agents")
    session("done").prompt("Go").say("Done.")
    becomes("done", status="done")
    assert bardo.run("status", "--line").stdout == b"agents idle\n"
    for id in ("w1", "w2"):
        session(id).prompt("Go")
    session("asking").prompt("Go").call("p", "ExitPlanMode")
    session("abandoned", LONG_AGO).prompt("Go").call("p", "ExitPlanMode")
    stuck = session().prompt("Go")
    for id in "abc":
        stuck.call(id, given={"command": "make"}).result(id, "Exit code 2", True)
    becomes("abandoned")
    eventually(lambda: bardo.run("status", "--line").stdout == b"2 working, 1 waiting, 1 stuck\n")
    assert (
        bardo.run("status", "--line", "--golem", "claude-shop-s1").stdout
        == b"claude-shop-s1: stuck\n"
    )


def test_follow_sends_a_transcript_to_the_right_option(bardo, session):
    assert (
        b"--agents" in bardo.run("daemon", "--follow", session().prompt("Go").path, exit=2).stderr
    )
