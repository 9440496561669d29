"""When to raise an alert."""

from msgspec import Struct


class Rule(Struct):
    name: str
