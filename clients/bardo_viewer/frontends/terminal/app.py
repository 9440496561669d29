"""The prompt_toolkit application. It owns keys, modes and teardown; the painter owns the cells."""

import asyncio
import contextlib
import gc
import os
import re
import signal
import sys
import termios
import time
from functools import partial
from typing import Any, TextIO, cast

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Screen, WritePosition
from prompt_toolkit.output.vt100 import Vt100_Output

from bardo_proto.memory import give_back_memory
from bardo_viewer.commands.controls import NAMED_KEYS, Controls
from bardo_viewer.commands.dispatcher import Dispatcher
from bardo_viewer.frontends.terminal.frame_timer import FrameTimer
from bardo_viewer.frontends.terminal.keyboard import Keyboard
from bardo_viewer.frontends.terminal.painter import Painter
from bardo_viewer.frontends.terminal.writer import Writer
from bardo_viewer.link.daemon_link import Link
from bardo_viewer.link.several_daemons import Links
from bardo_viewer.model.commands import (
    BeginVisit,
    EndVisit,
    PlaybackCommand,
    Quit,
    Redraw,
    Suspend,
    Watch,
    WatchNext,
)
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.state import ViewerState

_MOUSE_PRESS = re.compile(r"\x1b\[<(\d+);(\d+);(\d+)M")
_LEFT = 0
_DRAGGED = 32
_WHEEL_UP = 64
_WHEEL_DOWN = 65
_LAST_ANSWER_S = 0.4
_STALLED_EXIT_S = 1.0
_TRIM_EVERY_S = 10.0


class _Backdrop(Window):
    """Takes the screen and draws nothing, so that the stock renderer has nothing to repaint."""

    def write_to_screen(
        self,
        screen: Screen,
        mouse_handlers: MouseHandlers,
        write_position: WritePosition,
        parent_style: str,
        erase_bg: bool,
        z_index: int | None,
    ) -> None:
        screen.show_cursor = False
        screen.visible_windows_to_write_positions[self] = write_position


async def _keep_trimmed() -> None:
    while True:
        await asyncio.sleep(_TRIM_EVERY_S)
        give_back_memory()


class Viewer:
    """The viewer is the terminal application."""

    def __init__(self, state: ViewerState, link: Link | Links, preferences: Preferences) -> None:
        self._controls = Controls(state)
        self._state = state
        self._link = link
        self._timer = FrameTimer(link, self._draw)
        self._handle_commands(self._controls.dispatcher)
        self._writer = Writer(sys.stdout.fileno())
        self._painter = Painter(state, self._writer, preferences)
        self._quitting = self._suspending = False
        self._shell_modes: list[Any] | None = None
        output = Vt100_Output.from_pty(cast(TextIO, self._writer), term=os.environ.get("TERM"))
        output.enable_cpr = False  # the pacer asks, and must get every answer
        self._app: Application[None] = Application(
            Layout(_Backdrop(FormattedTextControl(focusable=True))),
            key_bindings=self._bindings(),
            full_screen=True,
            mouse_support=preferences.mouse,
            input=Keyboard(self._on_answer, self._on_focus),
            output=output,
            before_render=self._before_render,
            terminal_size_polling_interval=None,  # SIGWINCH tells of it
        )
        self._app.ttimeoutlen = self._app.timeoutlen = 0.03  # else Esc takes over a second

    def run(self) -> None:
        with contextlib.suppress(termios.error):
            self._shell_modes = termios.tcgetattr(self._app.input.fileno())
        gc.freeze()  # a full collection over the imports would cost a frame
        try:
            with contextlib.suppress(EOFError):  # the terminal was closed
                self._app.run(self._start, set_exception_handler=False, handle_sigint=False)
        finally:
            self._writer.on_backlog = lambda: None
            self._painter.leave_window()
            self._writer.drain(_STALLED_EXIT_S)

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        for key in NAMED_KEYS:
            bindings.add(key, eager=True)(partial(self._on_key, key))
        bindings.add(Keys.Any, eager=True)(partial(self._on_key, None))
        bindings.add(Keys.Vt100MouseEvent, eager=True)(self._on_mouse)

        # Eager like the rest, or `Any` would take it.
        @bindings.add(Keys.CPRResponse, eager=True, save_before=lambda _: False)
        def answered(event: KeyPressEvent) -> Any:
            self._on_answer(int(event.data[:-1].rpartition(";")[2]))
            return NotImplemented  # nothing for prompt_toolkit to redraw

        return bindings

    def _on_answer(self, column: int) -> None:
        self._painter.note_answer(time.monotonic(), column)

    def _on_focus(self, is_focused: bool) -> None:
        self._state.is_focused = is_focused
        self._timer.wake()

    def _on_key(self, name: str | None, event: KeyPressEvent) -> Any:
        # What has no name of ours is typed, if it is text: one character, or a paste.
        typed = event.data if event.data.isprintable() else ""
        for key in [name] if name else typed:
            self._controls.press(key)
        self._timer.wake()
        return NotImplemented

    def _on_mouse(self, event: KeyPressEvent) -> Any:
        if pressed := _MOUSE_PRESS.fullmatch(event.data):
            button, column, row = map(int, pressed.groups())
            if button in (_LEFT, _DRAGGED):
                self._controls.click(column - 1, row - 1, dragging=button == _DRAGGED)
            elif button in (_WHEEL_UP, _WHEEL_DOWN):
                self._controls.turn_wheel(column - 1, row - 1, upward=button == _WHEEL_UP)
            self._timer.wake()
        return NotImplemented

    def _handle_commands(self, dispatcher: Dispatcher) -> None:
        link = self._link
        dispatcher.handle(Quit, lambda _: self._quit())
        dispatcher.handle(Suspend, lambda _: self._suspend())
        dispatcher.handle(Redraw, lambda _: self._redraw())
        dispatcher.handle(Watch, lambda command: link.watch(command.golem))
        dispatcher.handle(WatchNext, lambda _: link.next_golem())
        dispatcher.handle(BeginVisit, lambda command: link.visit(command.visit))
        dispatcher.handle(EndVisit, lambda _: link.leave())
        # With several daemons, the link's commands are those of whichever is shown by then.
        dispatcher.handle(PlaybackCommand, lambda command: link.playback_commands.order(command))

    def _quit(self) -> None:
        self._quitting = True
        self._timer.wake()

    def _suspend(self) -> None:
        self._suspending = True
        self._timer.wake()

    def _redraw(self) -> None:
        self._app.renderer.clear()
        self._app.invalidate()

    def _before_render(self, app: Application[None]) -> None:
        if app.renderer.last_rendered_screen is None:  # it has just erased the terminal
            self._painter.forget_screen()
        self._timer.wake()

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            loop.add_signal_handler(number, self._quit)
        loop.add_signal_handler(signal.SIGTSTP, self._suspend)
        loop.set_exception_handler(self._fail)

        def pump() -> None:
            self._writer.pump()
            self._painter.note_written(time.monotonic())
            if not self._writer.backlog:
                loop.remove_writer(self._writer.fileno())

        self._writer.on_backlog = lambda: loop.add_writer(self._writer.fileno(), pump)
        self._app.create_background_task(self._live())
        self._app.create_background_task(_keep_trimmed())

    def _fail(self, _: object, context: dict[str, Any]) -> None:
        if self._app.is_running and not self._app.is_done:
            self._app.exit(exception=context.get("exception") or RuntimeError(context["message"]))

    async def _live(self) -> None:
        try:
            await self._frames()
        except Exception:
            await self._collect_answers()
            raise
        await self._collect_answers()
        if not self._app.is_done:
            self._app.exit()

    async def _frames(self) -> None:
        while not self._quitting:
            if self._suspending:
                await self._stop_until_continued()
            await self._timer.run(until=lambda: self._quitting or self._suspending)

    def _draw(self) -> float:
        if self._app.renderer.last_rendered_screen is None:
            return time.monotonic()
        rows, columns = self._app.output.get_size()
        return self._painter.tick(time.monotonic(), columns, rows)

    async def _collect_answers(self) -> None:
        """An answer that came after we left would be typed into the shell."""
        deadline = time.monotonic() + _LAST_ANSWER_S
        while self._painter.pacer.expects_answer(time.monotonic()) and time.monotonic() < deadline:
            await asyncio.sleep(0.005)

    async def _stop_until_continued(self) -> None:
        await self._collect_answers()
        async with in_terminal():
            self._painter.leave_window()
            self._writer.drain(_STALLED_EXIT_S)
            if self._shell_modes:  # prompt_toolkit's "cooked" mode leaves flow control off
                termios.tcsetattr(self._app.input.fileno(), termios.TCSANOW, self._shell_modes)
            handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            os.kill(0, signal.SIGTSTP)  # the whole job, as the terminal's own Ctrl-Z would
            signal.signal(signal.SIGTSTP, handler)
        self._suspending = False
