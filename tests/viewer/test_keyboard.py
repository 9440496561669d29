"""Answers about the cursor and the focus, among keys, from a real pty."""

import asyncio
import os
import sys

import pytest
from prompt_toolkit.keys import Keys

from bardo_viewer.frontends.terminal.keyboard import Keyboard


async def heard_from(terminal, pieces):
    heard, arrived = [], asyncio.Event()

    def hear(*things):
        heard.extend(things)
        arrived.set()

    keyboard = Keyboard(hear, lambda has_focus: hear("focused" if has_focus else "unfocused"))
    with keyboard.raw_mode(), keyboard.attach(lambda: hear(*(k.key for k in keyboard.read_keys()))):
        for piece in pieces:
            arrived.clear()
            os.write(terminal, piece)
            await arrived.wait()
    return heard


@pytest.mark.parametrize(
    ("pieces", "heard"),
    [
        ([b"\x1b[3;7R", b"q"], [7, "q"]),
        ([b"\x1b[3;7R\x1b[60;200R"], [7, 200]),
        ([b"m\x1b[3;7R\x1b[A"], ["m", Keys.CPRResponse, Keys.Up]),
        ([b"\x1b[3;", b"7R\x1b[3;8R"], [Keys.CPRResponse, Keys.CPRResponse]),
        ([b"\xc3", b"\xa9"], ["é"]),
        ([b"\x1b[O", b"\x1b[Im"], ["unfocused", "focused", "m"]),
    ],
)
def test_only_whole_answers_that_come_alone_pass_the_parser_by(monkeypatch, pieces, heard):
    master, slave = os.openpty()
    with os.fdopen(master, "wb"), os.fdopen(slave) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert asyncio.run(heard_from(master, pieces)) == heard
