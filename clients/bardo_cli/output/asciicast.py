"""Frames as an asciicast, version 2."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from bardo_proto.text import safe_json
from bardo_viewer.paint.ansi_encoder import Encoder
from bardo_viewer.paint.canvas import Canvas
from bardo_viewer.paint.colour_depth import Depth

# No cursor and no autowrap, as the encoder needs; and both back again, under the last frame.
_BEGIN = "\x1b[?25l\x1b[?7l\x1b[0m\x1b[2J"
_END = "\x1b[0m\x1b[?7h\x1b[{height};1H\r\n\x1b[?25h"


def write_cast(
    frames: Iterable[tuple[float, Canvas]],
    size: tuple[int, int],
    depth: Depth,
    golem: str,
    began: float,
    file: BinaryIO,
) -> None:
    def write(value: object) -> None:
        file.write(safe_json(msgspec.json.encode(value)) + b"\n")

    (width, height), encoder, now = size, Encoder(*size, depth), 0.0
    about = {"timestamp": int(began), "title": f"Bardo: {golem}", "env": {"TERM": "xterm-256color"}}
    write({"version": 2, "width": width, "height": height, **about})
    write([now, "o", _BEGIN])
    for now, canvas in frames:
        if changes := encoder.encode(canvas):
            write([now, "o", changes.decode()])
    write([now, "o", _END.format(height=height)])
