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
