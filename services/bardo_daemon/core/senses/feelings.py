"""Feelings."""

from msgspec import Struct


class Feelings(Struct):
    pass
