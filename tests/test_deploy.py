"""The deployment files: checked by their own tools, and their commands run as plain processes."""

import dataclasses
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from bardo_cli.settings import daemon as daemon_settings
from bardo_daemon.server.config import Config
from tests.support.alerts import appending_to, configure, rule
from tests.support.logs import decision, jsonl
from tests.support.nats import nats_server
from tests.support.processes import BARDO, eventually

ROOT = Path(__file__).parents[1]
UNIT, EXAMPLE = ROOT / "deploy/bardo@.service", ROOT / "deploy/config.toml"
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)


def directives(name):
    return re.findall(rf"^{name}=(.*)", UNIT.read_text(), re.MULTILINE)


def words(service):
    command = service["command"]
    return shlex.split(command) if isinstance(command, str) else command


@pytest.fixture
def start(bardo, tmp_path):
    """Starts a command with `bardo` on its path, and a temporary home in place of the real one."""
    (shim := tmp_path / "bin/bardo").parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {shlex.join(BARDO)} "$@"\n')
    shim.chmod(0o755)
    bardo.env["PATH"] = f"{shim.parent}:{bardo.env['PATH']}"
    started = []

    def process(command, **env):
        started.append(subprocess.Popen(command, env=bardo.env | env, start_new_session=True))
        return started[-1]

    yield process
    for running in started:
        if running.poll() is None:
            os.killpg(running.pid, signal.SIGKILL)
        running.wait()


def serves_until_told_to_stop(bardo, start, command, health):
    assert start(health).wait() != 0
    daemon = start(command)
    eventually(lambda: start(health).wait() == 0, "the health check")
    bardo.run("emit", stdin=jsonl(decision("Hold.")))
    daemon.terminate()
    assert daemon.wait(30) == 0
    assert bardo.json("state")["events"] == 1


@needs("docker-compose")
def test_compose_accepts_its_file():
    profiles = [f"--profile={name}" for name in ("viewer", "fleet", "fleet-viewer")]
    command = ["docker-compose", *profiles, "config"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    resolved = yaml.safe_load(done.stdout)["services"]
    assert {name: words(service) for name, service in resolved.items()} == {
        name: words(service) for name, service in SERVICES.items()
    }


def test_the_commands_of_the_compose_file(bardo, start, terminal):
    daemon, golem, viewer = (SERVICES[name] for name in ("daemon", "golem", "viewer"))
    mounts = {inside: outside for outside, inside, *_ in (v.split(":") for v in daemon["volumes"])}
    kind, *health = daemon["healthcheck"]["test"]
    assert kind == "CMD" and start(health).wait() != 0
    serving = start([ROOT / mounts[word] if word in mounts else word for word in daemon["command"]])
    eventually(lambda: start(health).wait() == 0, "the health check")
    start(golem["command"])
    watching = terminal(program=viewer["command"])
    watching.shows("LIVE", "simulated")
    watching.pty.type("q")
    assert watching.pty.process.wait() == 0
    serving.terminate()
    assert serving.wait(30) == 0


def test_the_commands_of_the_fleet_profile(bardo, start, terminal, tmp_path):
    """Each node's name becomes an address on loopback, and each volume a folder."""
    bardo.env["PATH"] += f":{Path(nats_server()).parent}"
    network = f"127.{os.getpid() >> 8 & 127 | 128}.{os.getpid() & 255}."

    def as_process(service):
        line = re.sub(r"nats-(?=\d)", network, shlex.join(words(service)))
        home = str(bardo.home.path)
        for volume, inside in (mount.split(":") for mount in service.get("volumes", [])):
            line = line.replace(inside, str(tmp_path / volume))
            home = str(tmp_path / volume) if inside == "/var/lib/bardo" else home
        return shlex.split(line), home

    fleet = [service for service in SERVICES.values() if service.get("profiles") == ["fleet"]]
    assert sum(words(service)[0] == "nats-server" for service in fleet) == 3
    for command, home in map(as_process, fleet):
        start(command, BARDO_HOME=home)

    def golems_of(name):
        status = bardo.run("status", "--json", "--connect", tmp_path / name, exit=None).stdout
        return sorted(golem["name"] for golem in json.loads(status).get("golems", []))

    eventually(lambda: golems_of("north") == ["ann", "bob"], "the north's Golems", 90)
    eventually(lambda: golems_of("south") == ["cyd", "dov"], "the south's Golems")
    terminal(program=as_process(SERVICES["fleet-viewer"])[0]).shows("LIVE", "simulated")


def test_the_commands_of_the_image(bardo, start):
    [command], [check] = instructions("CMD"), instructions("HEALTHCHECK")
    health = json.loads(check.partition("CMD ")[2])
    serves_until_told_to_stop(bardo, start, json.loads(command), health)


def test_the_command_of_the_unit(bardo, start):
    [command] = directives("ExecStart")
    serves_until_told_to_stop(bardo, start, shlex.split(command), ["bardo", "status"])


def test_every_container_has_the_home_that_its_user_owns():
    [home], [user] = instructions("VOLUME"), instructions("USER")
    uid = int(user.partition(":")[0])
    assert uid > 0 and re.search(rf"install -d -o {uid} .*-m 700 {home}\n", DOCKERFILE)
    assert f"BARDO_HOME={home}" in instructions("ENV")[0].split()
    assert not any({"user", "ports"} & service.keys() for service in SERVICES.values())
    for name in ("daemon", "golem", "viewer"):
        assert f"home:{home}" in SERVICES[name]["volumes"]
    for name in ("north", "south"):
        assert f"{name}:{home}" in SERVICES[name]["volumes"]


def test_the_files_that_the_image_copies_are_enough_to_build_from(tmp_path):
    let_in = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    copied = [line.split()[:-1] for line in instructions("COPY") if not line.startswith("--from")]
    assert sorted(name for names in copied for name in names) == sorted(let_in)
    for name in let_in:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", tmp_path]
    done = subprocess.run(build, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_unit_runs_as_its_owner_in_the_one_folder_that_it_can_write():
    [state] = directives("StateDirectory")
    assert f"BARDO_HOME=/var/lib/{state}" in directives("Environment")
    assert directives("User") == ["%i"]


@needs("systemd-analyze")
def test_systemd_accepts_the_unit():
    done = subprocess.run(["systemd-analyze", "verify", UNIT], capture_output=True, text=True)
    # It only warns of a directive that it does not know.
    assert done.returncode == 0 and "bardo" not in done.stderr, done.stderr


@needs("systemd-analyze")
def test_systemd_finds_the_unit_well_confined():
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=25", UNIT]
    done = subprocess.run(command, capture_output=True, text=True)
    if "unrecognized option" in done.stderr:
        pytest.skip("this systemd-analyze cannot rate a unit offline")
    assert done.returncode == 0, done.stdout + done.stderr


def system_calls(name):
    if not name.startswith("@"):
        return {name}
    listed = subprocess.run(["systemd-analyze", "syscall-filter", name], capture_output=True)
    members = re.findall(r"(?m)^ +([@\w-]+)$", listed.stdout.decode())
    return {call for member in members for call in system_calls(member)}


@needs("systemd-analyze")
@needs("strace")
def test_the_units_filter_allows_every_call_that_the_daemon_makes(bardo, start, tmp_path):
    strace = ["strace", "-f", "-qq", "-o", trace := tmp_path / "trace"]
    if start([*strace, "true"]).wait():
        pytest.skip("tracing is not permitted here")
    rules = rule(when="death", command=appending_to(inbox := tmp_path / "inbox"))
    configure(bardo, f"[daemon]\nmetrics = 0\n{rules}")
    daemon = start([*strace, *shlex.split(*directives("ExecStart"))])
    bardo.run("emit", "--timeout", "60s", stdin=jsonl({"type": "necrocracy.golem_died"}))
    eventually(inbox.exists)
    os.kill(int(bardo.home.lock.read_text()), signal.SIGTERM)
    assert daemon.wait(30) == 0
    allowed = set()
    for line in directives("SystemCallFilter"):
        named = set().union(*map(system_calls, line.lstrip("~").split()))
        allowed = allowed - named if line.startswith("~") else allowed | named
    made = set(re.findall(r"(?m)^\d+ +(\w+)\(", trace.read_text()))
    # SQLite calls fchown only as root, and does not mind if it fails.
    assert "bind" in made and made - allowed <= {"fchown"}


def test_the_example_is_harmless_as_it_stands_and_sound_with_everything_turned_on(bardo, tmp_path):
    bardo.run("daemon", "--check", "--config", EXAMPLE)
    config, known = daemon_settings.gather({}, EXAMPLE)
    assert dataclasses.replace(config, alerts=()) == Config()
    assert config.alerts and not any(rule.command or rule.webhook for rule in config.alerts)
    (whole := tmp_path / "whole.toml").write_text(re.sub(r"(?m)^#(?=\w)", "", EXAMPLE.read_text()))
    assert daemon_settings.gather({}, whole)[0].given["keep_size"] == 2 * 10**9
    assert tomllib.loads(whole.read_text())["daemon"].keys() == known.keys()
