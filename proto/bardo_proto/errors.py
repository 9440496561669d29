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

    # pip notes where each package came from (PEP 610), and keeps what is installed as it is.
    notes = (one.read_text("direct_url.json") for one in distributions(name="bardo-terminal"))
    origin = json.loads(next(filter(None, notes), "{}"))
    url = origin.get("url", "")
    wanted = [f".[{name}]"]
    if "vcs_info" in origin:
        wanted = [f"bardo-terminal[{name}] @ git+{url}"]
    elif url.startswith("file:"):
        is_editable = origin.get("dir_info", {}).get("editable")
        wanted = ["-e"] * bool(is_editable) + [f"{unquote(urlsplit(url).path)}[{name}]"]
    return (
        f"needs the extra `{name}`: {shlex.join([sys.executable, '-m', 'pip', 'install', *wanted])}"
    )
