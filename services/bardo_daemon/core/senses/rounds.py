"""Rounds."""

from msgspec import Struct


class Rounds(Struct):
    pass
