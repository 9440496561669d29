"""Files and directories that are their owner's alone, whatever the umask."""

import contextlib
import os
import stat
import tempfile
from pathlib import Path

from bardo_proto.errors import BardoError
from bardo_proto.transport import file_sync


def create_directory(path: Path) -> None:
    """One that exists is left as it is."""
    if not path.parent.exists():
        create_directory(path.parent)
    with contextlib.suppress(FileExistsError):
        path.mkdir(mode=0o700)
        path.chmod(0o700)
        file_sync.sync_folder(path.parent)


def check_directory(path: Path) -> None:
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():
        raise BardoError(f"{path} is not a directory that you own")
    if found.st_mode & 0o077:
        raise BardoError(f"{path} is open to other users: chmod 700 it")


def close_to_others(path: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        found = path.stat()
        if found.st_uid == os.getuid() and found.st_mode & 0o077:
            path.chmod(stat.S_IMODE(found.st_mode) & 0o700)


def read(path: Path) -> str | None:
    """Give None if there is no such file. One that others could have read or changed is refused."""
    try:
        check_directory(path.parent)
        found = path.stat()
        if not stat.S_ISREG(found.st_mode) or found.st_uid != os.getuid():
            raise BardoError(f"{path} is not a file that you own")
        if found.st_mode & 0o077:
            raise BardoError(f"{path} is open to other users: chmod 600 it")
        return path.read_text("utf-8", "replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BardoError(f"cannot read {path}: {error.strerror}") from None


def write(path: Path, text: str | bytes) -> None:
    """A reader finds the old text or the new, even after a power cut."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            os.fchmod(descriptor, 0o600)
            file.write(text.encode() if isinstance(text, str) else text)
            file.flush()
            file_sync.sync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    file_sync.sync_folder(path.parent)
