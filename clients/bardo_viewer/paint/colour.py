"""Colours are integers, 0xRRGGBB."""

import colorsys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.caching import cached

Colours = NDArray[np.uint32]


def channels(colour: int) -> tuple[int, int, int]:
    return colour >> 16 & 255, colour >> 8 & 255, colour & 255


def pack(red: float, green: float, blue: float) -> int:
    return _byte(red) << 16 | _byte(green) << 8 | _byte(blue)


def _byte(value: float) -> int:
    return 0 if value < 0 else 255 if value > 255 else round(value)


@cached(1024)
def mix(one: int, other: int, share: float) -> int:
    share = min(max(share, 0.0), 1.0)
    (r, g, b), (red, green, blue) = channels(one), channels(other)
    return pack(r + (red - r) * share, g + (green - g) * share, b + (blue - b) * share)


@cached(256)
def graded(colour: int, brightness: float = 1.0, saturation: float = 1.0, hue: float = 0.0) -> int:
    """Brightness and saturation are factors; hue is a shift in degrees."""
    h, s, v = colorsys.rgb_to_hsv(*channels(colour))
    return pack(*colorsys.hsv_to_rgb((h + hue / 360) % 1, min(s * saturation, 1), v * brightness))


def scaled(colours: Colours, gain: float) -> Colours:
    """Give every channel times `gain`. Translating a bytearray is the quickest way to that."""
    translated = bytearray(colours).translate(_gain_table(round(gain * 200) / 200))
    return np.frombuffer(translated, np.uint32).reshape(colours.shape)


@cached(256)
def _gain_table(gain: float) -> bytes:
    return np.minimum(np.arange(256) * gain + 0.5, 255).astype(np.uint8).tobytes()


def ramp(stops: Sequence[int], steps: int) -> Colours:
    """Drawing picks from a few steps, so a cell's colour changes seldom and costs few bytes."""
    return _ramp(tuple(stops), steps)


@cached(256)
def _ramp(stops: tuple[int, ...], steps: int) -> Colours:
    parts = np.array(stops, "<u4").view(np.uint8).reshape(-1, 4)
    return np.asarray(np.rint(_blends(len(stops), steps) @ parts), np.uint8).view("<u4").ravel()


@cached(64)
def _blends(stops: int, steps: int) -> NDArray[np.float64]:
    """Say how much of each stop is in each step."""
    away = np.abs(np.linspace(0, stops - 1, steps)[:, None] - np.arange(stops))
    return np.asarray(np.maximum(1 - away, 0))


def pick(steps: Colours, levels: NDArray[np.floating]) -> Colours:
    """Give the ramp's colour for each level in 0..1."""
    return steps.take((levels * len(steps)).astype(np.intp), mode="clip")
