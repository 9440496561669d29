"""The real Codex CLI and Gemini CLI, set up in a scratch home to talk to the scripted model."""

import json
import os
from pathlib import Path

CLIENTS = os.environ.get("BARDO_AGENT_CLIENTS")


def set_up(home, url):
    """Give the whole environment in which both clients run."""
    project = home / "shop"
    for folder in (project, home / ".codex", home / ".gemini"):
        folder.mkdir(parents=True)
    (home / ".codex/config.toml").write_text(f"""
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
projects."{project}".trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
""")
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "model": {"name": "gemini-2.5-pro"},
    }
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TERM": "xterm-256color",
        "LANG": "C.UTF-8",
        "OPENAI_API_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
    }


def command(client, task, home):
    """Give the interactive command. It asks for permission only in the task that is about that."""
    asks = task == "task-permission"
    if client == "codex":
        sandbox = "workspace-write" if asks else "danger-full-access"
        flags = ["--no-daemon", "--sandbox", sandbox, "-a", "on-request" if asks else "never"]
    else:
        flags = ["--approval-mode", "default" if asks else "yolo", "-i"]
    return ["env", "-C", str(home / "shop"), str(Path(CLIENTS, client)), *flags, task]
