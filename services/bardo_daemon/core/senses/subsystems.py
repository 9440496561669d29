"""Subsystems."""

from msgspec import Struct


class Subsystems(Struct):
    pass
