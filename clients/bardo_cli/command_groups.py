"""The help lists the commands by their job, each with an example."""

EXAMPLES = {
    "Watch an agent": {
        "demo": "bardo demo",
        "agents": "bardo agents",
        "watch": "bardo watch my-agent",
        "replay": "bardo replay incident.bardo --speed 5",
        "ambient": "bardo ambient",
    },
    "Record events": {
        "daemon": "bardo daemon --otlp",
        "run": "bardo run -- python agent.py",
        "emit": "bardo emit events.jsonl",
        "hook": "bardo hook --client claude",
        "simulate": "bardo simulate --scenario crash",
    },
    "Ask what happened": {
        "status": "bardo status --line",
        "runs": "bardo runs --since 12h",
        "calls": "bardo calls --run my-agent",
        "report": "bardo report --since 12h -o report.html",
        "state": "bardo state --at -5m",
        "explain": "bardo explain vitality",
    },
    "Share a moment": {
        "clip": "bardo clip --from -10m -o incident.bardo",
        "export": "bardo export incident.bardo -o incident.gif",
        "frame": "bardo frame --size 80x24 -o now.png",
    },
    "Look after a daemon": {
        "backup": "bardo backup copy.bardo",
        "verify": "bardo verify copy.bardo",
        "alert": "bardo alert failed",
        "keys": "bardo keys list",
        "relay": "bardo relay --connect tcp://agent-host:7400",
    },
    "Learn more": {
        "help": "bardo help report",
        "doctor": "bardo doctor",
        "tap": "bardo tap --frames",
        "schema": "bardo schema",
    },
}


def summary_of(help_text: str | None) -> str:
    """Give a command's first paragraph, on one line."""
    return " ".join((help_text or "").strip().split("\n\n")[0].split())
