"""Finding where rotation has put a file, and which files were written after it."""

import contextlib
import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path

from bardo_daemon.sources.follow.tail import FilePlace, Tail

_PACKED = re.compile(r"\.(gz|bz2|xz)$")
_NUMBER = re.compile(r"\d+")
# Some compressors keep only the whole seconds of a file's time.
_SLACK_S = 2.0


class RotatedFiles:
    """These are a followed file and its neighbours at one moment.

    Closing closes all that it opened.
    """

    def __init__(self, path: Path, sought: Sequence[FilePlace]) -> None:
        # A link that has moved may have left these in another folder.
        self._elsewhere = [Path(place.real) for place in sought if place.real]
        self._path = path
        self._opened = contextlib.ExitStack()
        name, stem, suffix = map(re.escape, (path.name, path.stem, path.suffix))
        # `golem-2.jsonl` may be another agent's, so only a date counts before the suffix.
        self._rotated = re.compile(
            rf"{name}[._-]\d[\dTZ:._-]*|{stem}[._-]\d{{4}}-?\d\d-?\d\d[\dTZ:._-]*{suffix}"
        )
        self._files = self._list()
        self.unreadable: list[Path] = []

    def close(self) -> None:
        self._opened.close()

    def hand_over(self) -> bool:
        """Leave the files open, unless a rotation under way may have hidden one from us."""
        inodes = [
            {path: found.st_ino for path, found in files.items() if self._is_kin(path)}
            for files in (self._files, self._list())
        ]
        if is_steady := inodes[0] == inodes[1]:
            self._opened.pop_all()
        return is_steady

    def open(self, path: Path) -> Tail:
        return self._opened.enter_context(contextlib.closing(Tail(path)))

    def open_all(self, paths: Sequence[Path]) -> list[Tail]:
        """One old file that we may not read must not keep us from the new ones for ever."""
        tails = []
        for path in paths:
            try:
                tails.append(self.open(path))
            except PermissionError:
                self.unreadable.append(path)
        return tails

    def find(self, place: FilePlace) -> Path | None:
        """Give the file that holds all that was read up to `place`."""

        def likeliest_first(path: Path) -> tuple[float, ...]:
            found = self._files[path]
            # Of files that open with the same banner, ours is the first written since we read it.
            later_s = found.st_mtime - place.modified
            name = not self._is_rotated(path), path != self._path
            return found.st_ino != place.inode, *name, later_s < 0, abs(later_s)

        for path in sorted(self._files, key=likeliest_first):
            if self._files[path].st_ino == place.inode or (place.end and self._is_kin(path)):
                with contextlib.suppress(OSError), contextlib.closing(Tail(path)) as tail:
                    if tail.holds(place):
                        return path
        return None

    def is_early_copy(self, path: Path, place: FilePlace) -> bool:
        """Say whether it was copied from the file a moment before we read that file's last
        lines.
        """
        is_of_then = self._files[path].st_mtime < place.modified + _SLACK_S
        with contextlib.suppress(PermissionError), contextlib.closing(Tail(path)) as tail:
            return is_of_then and tail.starts_like(place) and not tail.reaches(place)
        return False

    def after(self, ours: Path | None, place: FilePlace, known: Sequence[FilePlace]) -> list[Path]:
        """Give the rotated files that were written after the one at `place`, oldest first."""
        if ours == self._path:
            return []
        series = self._series(ours) if ours else []
        newer = [
            path
            for path, found in self._files.items()
            if path not in series and self._is_rotated(path) and found.st_mtime >= place.modified
        ]
        if len({self._shape(path) for path in newer}) == 1:
            newer = [path for path in self._series(newer[0]) if path in newer]
        else:
            newer.sort(key=lambda path: self._files[path].st_mtime)
        if ours:
            since = min(place.modified, self._files[ours].st_mtime) - _SLACK_S
            later = series[series.index(ours) + 1 :]
            newer[:0] = [path for path in later if self._files[path].st_mtime >= since]
        read = {self.find(earlier) for earlier in known} if newer else set()
        # A link may point at the newest of a series.
        live = self._files[self._path].st_ino if self._path in self._files else None
        return [path for path in newer if path not in read and self._files[path].st_ino != live]

    def _series(self, member: Path) -> list[Path]:
        """Give those named as it is, oldest first. Dates count up, and numbers usually down."""
        series = [path for path in self._files if self._shape(path) == self._shape(member)]
        series = [path for path in series if path != self._path]
        series.sort(key=_numbers)
        own = set(_numbers(self._path))
        if any(number > 1900 and number not in own for number in _numbers(member)):
            return series
        # Compressing a file may have changed its time.
        times = [self._files[path].st_mtime for path in series if not _PACKED.search(path.name)]
        return series if times and times[0] < times[-1] else series[::-1]

    def _shape(self, path: Path) -> str:
        """Give its name without what counts.

        Digits in the followed name tell agents apart, not ages.
        """
        if not self._is_kin(path):
            return path.name
        return _NUMBER.sub("/", _unpacked_name(path).removeprefix(self._path.stem))

    def _is_kin(self, path: Path) -> bool:
        return path.name.startswith(self._path.stem)

    def _is_rotated(self, path: Path) -> bool:
        return self._rotated.fullmatch(_unpacked_name(path)) is not None

    def _list(self) -> dict[Path, os.stat_result]:
        try:
            names = {path.name for path in self._path.parent.iterdir()}
        except (FileNotFoundError, PermissionError):
            names = {self._path.name}
        files = {}
        for path in (self._path.with_name(name) for name in names):
            # While both are there, the compressed one is still being written.
            twin = _unpacked_name(path)
            is_unfinished = twin in names and twin not in (path.name, self._path.name)
            with contextlib.suppress(OSError):
                if not is_unfinished and stat.S_ISREG((found := path.stat()).st_mode):
                    files[path] = found
        listed = {found.st_ino for found in files.values()}
        for path in self._elsewhere:
            with contextlib.suppress(OSError):
                if (found := path.stat()).st_ino not in listed:
                    files[path] = found
        return files


def _unpacked_name(path: Path) -> str:
    return _PACKED.sub("", path.name)


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(_unpacked_name(path))]
