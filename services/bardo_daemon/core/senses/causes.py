"""Causes."""

from msgspec import Struct


class Causes(Struct):
    pass
