"""Whether a home is on a file system where SQLite's locks and shared memory cannot be trusted."""

import re
import subprocess
from pathlib import Path

_NETWORK = (
    "nfs nfs4 cifs smb3 smbfs afpfs webdav davfs afs ceph glusterfs lustre gpfs beegfs gfs2 ocfs2 "
    "sshfs rclone s3fs gcsfuse juicefs mountpoint-s3 ceph-fuse"
)
_SHARED_WITH_A_HOST = "9p virtiofs vboxsf vmhgfs vmhgfs-fuse prl_fs drvfs osxfs grpcfuse fakeowner"
_MOUNTINFO = Path("/proc/self/mountinfo")
_LISTINGS = (
    re.compile(r"(?:\S+ ){4}(\S+) .*? - (\S+) .*"),  # Linux
    re.compile(r".+? on (/.*) type (\S+) \(.*"),  # OpenBSD and NetBSD
    re.compile(r".+? on (/.*) \(([^,)]+).*"),  # macOS and FreeBSD
)


def mount_warning(home: Path, listing: str | None = None) -> str | None:
    """`listing` is the table of mounts; by default, this machine's."""
    home = home.resolve()
    mounted_at = Path()
    kind = ""
    for line in (_listing() if listing is None else listing).splitlines():
        if found := next(filter(None, (form.fullmatch(line) for form in _LISTINGS)), None):
            point = Path(re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), found[1]))
            # Of two mounts at one place, the later hides the earlier.
            if home.is_relative_to(point) and len(point.parts) >= len(mounted_at.parts):
                mounted_at = point
                kind = found[2].removeprefix("fuse.")
    if kind in _NETWORK.split():
        what = "a network file system"
    elif kind in _SHARED_WITH_A_HOST.split():
        what = "a folder shared with a virtual machine's host"
    else:
        return None
    return (
        f"{home} is on {what} ({kind}), where the log can be corrupted: "
        "set BARDO_HOME to a folder on a local disk"
    )


def _listing() -> str:
    try:
        if _MOUNTINFO.exists():
            return _MOUNTINFO.read_text(errors="surrogateescape")
        listed = subprocess.run(["/sbin/mount"], capture_output=True, timeout=2)
        return listed.stdout.decode(errors="surrogateescape")
    except (OSError, subprocess.TimeoutExpired):
        return ""
