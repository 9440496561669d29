"""What is synced, on a system that has F_FULLFSYNC as macOS does."""

import errno
import fcntl
import os

import pytest

from bardo_cli.output.printing import destination
from bardo_daemon.repair.new_file import new_log
from bardo_daemon.store.bookmarks import BookmarkChange, BookmarksBeside
from bardo_proto.transport import file_sync
from bardo_proto.transport.keys import Keyring

F_FULLFSYNC = 51


@pytest.fixture
def macos(monkeypatch):
    """Gives the inodes that were synced in full. Set its `errno` to make that fail."""

    class Synced(list):
        errno = None

    synced, real = Synced(), fcntl.fcntl

    def control(descriptor, command, *rest):
        if command != F_FULLFSYNC:
            return real(descriptor, command, *rest)
        if synced.errno:
            raise OSError(synced.errno, os.strerror(synced.errno))
        return synced.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    return synced


def write_key(folder):
    Keyring(folder / "keys").own("daemon")
    return folder / "keys/daemon.secret"


def write_backup(folder):
    with new_log(folder / "copy", folder / "log", force=False):
        return folder / "copy"


def write_output(folder):
    with destination(folder / "out", []) as file:
        file.write(b"text")
    return folder / "out"


def write_bookmark(folder):
    BookmarksBeside(None, folder / "log").change(BookmarkChange("ann", 1, 0.0, "Here."))
    return folder / "log.bookmarks"


@pytest.mark.parametrize("write", [write_key, write_backup, write_output, write_bookmark])
def test_a_file_and_then_its_folder_are_synced_in_full(macos, tmp_path, monkeypatch, write):
    monkeypatch.setenv("BARDO_HOME", str(tmp_path / "home"))
    path = write(tmp_path)
    assert macos[-2:] == [path.stat().st_ino, path.parent.stat().st_ino]


def test_fsync_stands_in_only_where_a_full_sync_is_not_supported(macos, tmp_path, monkeypatch):
    plain = []
    monkeypatch.setattr(os, "fsync", plain.append)
    with (tmp_path / "file").open("wb") as file:
        macos.errno = errno.EIO
        with pytest.raises(OSError, match="Input/output"):
            file_sync.sync(file.fileno())
        macos.errno = errno.ENOTSUP
        file_sync.sync(file.fileno())
        assert plain == [file.fileno()]
