"""Errors whose message is meant for the person at the terminal."""


class BardoError(Exception):
    """Something that the user can put right; shown without a traceback."""


class Refused(BardoError):
    """An event that cannot be read. The message gives the cause."""


class DaemonAbsent(BardoError):
    """No daemon answered in time."""


class KeyRefused(BardoError):
    """A remote daemon is there, but the keys do not let us talk."""


class NotADaemon(BardoError):
    """Some other program answers on a remote daemon's port."""


def missing_extra(name: str) -> str:
    """Advise an extra by a command that works, since the package is on no index."""
    import json
    import shlex
    import sys
    from importlib.metadata import distributions
    from urllib.parse import unquote, urlsplit

    package = "bardo-terminal" if [*distributions(name="bardo-terminal")] else "bardo-emitter"
    # pip notes where each package came from (PEP 610).
    notes = (one.read_text("direct_url.json") for one in distributions(name=package))
    origin = json.loads(next(filter(None, notes), "{}"))
    url = origin.get("url", "")
    wanted = [f".[{name}]"]
    if "vcs_info" in origin:
        folder = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        wanted = [f"{package}[{name}] @ git+{url}@{origin['vcs_info']['commit_id']}{folder}"]
    elif url.startswith("file:"):
        is_editable = origin.get("dir_info", {}).get("editable")
        wanted = ["-e"] * bool(is_editable) + [f"{unquote(urlsplit(url).path)}[{name}]"]
    elif url:
        wanted = [f"{package}[{name}] @ {url}"]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"needs the extra `{name}`: {command}"
