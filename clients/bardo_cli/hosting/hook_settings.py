"""Bardo's hooks are merged into the coding agents' own settings, and taken out again."""

import difflib
import os
import re
import shlex
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bardo_cli.output.printing import say, warn
from bardo_cli.settings.json_editing import Place, value_of, with_member, without_member
from bardo_daemon.common.credential_masking import mask_text
from bardo_daemon.transcripts.agent_folders import CLIENTS, Client
from bardo_proto.errors import BardoError
from bardo_proto.transport import private_files
from bardo_proto.transport.home import Home

_OURS = re.compile(r" -m bardo_cli hook --client \w+ --home ")


def change_hooks(home: Home, installs: bool, is_dry_run: bool) -> None:
    """A file that cannot be changed is left as it is, and does not stop the others."""
    present = [one for one in CLIENTS if one.folder(os.environ).is_dir()]
    if installs and not present:
        folders = ", ".join(str(one.folder(os.environ)) for one in CLIENTS)
        raise BardoError(f"no coding agent has been run here yet: none of {folders} exists")
    failed = []
    for client in present:
        path = client.folder(os.environ) / client.hooks_file
        try:
            _change(client, path, _entry(client, home) if installs else None, is_dry_run)
        except (OSError, ValueError, RecursionError) as error:
            warn(f"{path} is left as it was: {error}")
            failed.append(client.title)
    if failed:
        raise BardoError(f"the hooks of {' and '.join(failed)} were not changed")


def _entry(client: Client, home: Home) -> dict[str, object]:
    # Without -P, a json.py in the agent's project would be run.
    words = sys.executable, "-P", "-m", "bardo_cli", "hook", "--client", client.name
    # The agent must not notice even if Bardo is uninstalled.
    command = f"{shlex.join([*words, '--home', str(home.path)])} >/dev/null 2>&1 || true"
    return {"type": "command", "command": command, "timeout": client.hook_timeout}


def _change(client: Client, path: Path, entry: dict[str, object] | None, is_dry_run: bool) -> None:
    before = path.read_bytes().decode() if path.exists() else ""
    text = before if before.strip() else "{}\n"
    after = _with_hooks(text, client.hook_events if entry else (), entry)
    if after == text:
        say(f"{client.title}: nothing to change in {path}")
        return
    lines = before.splitlines(), after.splitlines()
    for line in difflib.unified_diff(*lines, str(path), str(path), n=0, lineterm=""):
        say(mask_text(line.replace("\t", "    "))[0])
    if is_dry_run:
        return
    target = path.resolve()  # it may be a link into a repository of dotfiles
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    if not mode & stat.S_IWUSR:
        raise ValueError("it is read-only")
    private_files.write(target, after)
    target.chmod(mode)
    advice = (
        "Trust them when it next starts." if client.name == "codex" else "New sessions use them."
    )
    say(
        f"{client.title}: hooks installed. {advice}" if entry else f"{client.title}: hooks removed."
    )


def _with_hooks(text: str, events: tuple[str, ...], entry: dict[str, object] | None) -> str:
    """Leave exactly this entry of ours under each of these events, and none under any other."""
    settings = value_of(text)
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise ValueError("it is not a JSON object whose `hooks` is one too")
    for place, found in reversed([*_our_hooks(settings)]):
        if found != entry or place[1] not in events:
            text = _without(text, place)
    for event in events:
        settings = value_of(text)
        group = {"hooks": [entry]}
        if any(place[1] == event for place, _ in _our_hooks(settings)):
            continue
        if "hooks" not in settings:
            text = with_member(text, (), "hooks", {event: [group]})
        elif event not in settings["hooks"]:
            text = with_member(text, ("hooks",), event, [group])
        elif isinstance(settings["hooks"][event], list):
            text = with_member(text, ("hooks", event), None, group)
        else:
            raise ValueError(f"`hooks.{event}` is not a list")
    value_of(text)
    return text


def _our_hooks(settings: dict[str, Any]) -> Iterator[tuple[Place, object]]:
    for event, groups in settings.get("hooks", {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for index, one in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(one, dict) and _OURS.search(str(one.get("command"))):
                    yield ("hooks", event, number, "hooks", index), one


def _without(text: str, place: Place) -> str:
    """Remove a hook, and its group, its event and `hooks` where it was all that they had."""
    hooks = value_of(text)["hooks"]
    groups = hooks[place[1]]
    sizes = {5: len(groups[place[2]]["hooks"]), 3: len(groups), 2: len(hooks)}
    depth = next((depth for depth, size in sizes.items() if size > 1), 1)
    return without_member(text, place[:depth])
