"""Draws the panel full screen with prompt_toolkit, and hands it the keys. It decides nothing."""

import asyncio
from collections.abc import Mapping

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window

from core.panel import model, view
from core.panel.state import Close, Lift, Tone
from shell.panel.commands import PanelCommands

_REFRESH_SECONDS = 1.0
# How long an Escape waits to see whether it begins an arrow key.
_ESCAPE_SECONDS = 0.1
_STYLES: Mapping[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "selected": "bold reverse",
    "quiet": "dim",
    "good": "ansigreen",
    "caution": "ansiyellow",
    "bad": "bold ansired",
}
_KEY_NAMES: Mapping[str, str] = {
    **{name: name for name in ("up", "down", "left", "right", "home", "end", "enter", "tab")},
    "pageup": "pageup",
    "pagedown": "pagedown",
    "escape": "esc",
}


class TerminalPanel:
    def __init__(self, commands: PanelCommands) -> None:
        self._commands = commands
        self._panel = model.opened(commands.facts())
        windows = [
            Window(FormattedTextControl(self._body), always_hide_cursor=True),
            Window(FormattedTextControl(self._footer), height=1, style=_STYLES["quiet"]),
        ]
        self._application: Application[None] = Application(
            Layout(HSplit(windows)),
            key_bindings=self._bindings(),
            full_screen=True,
            before_render=lambda _: self._fit(),
        )
        self._application.ttimeoutlen = _ESCAPE_SECONDS

    def run(self) -> None:
        application = self._application

        def start_watching() -> None:
            application.create_background_task(self._watch())

        application.run(pre_run=start_watching)

    async def _watch(self) -> None:
        """Show new judgments, and what other commands change."""
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            self._panel = self._commands.refreshed(self._panel)
            self._application.invalidate()

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()

        def bind(key: str, name: str) -> None:
            bindings.add(key, eager=True)(lambda _: self._press(name))

        for key, name in _KEY_NAMES.items():
            bind(key, name)

        @bindings.add(Keys.Any)
        def typed(event: KeyPressEvent) -> None:
            self._press(event.data)

        @bindings.add(Keys.BracketedPaste)
        def pasted(_: KeyPressEvent) -> None:
            """A pasted `y` is not consent."""

        bindings.add("c-c")(lambda _: self._close())
        return bindings

    def _close(self) -> None:
        if not self._application.is_done:
            self._application.exit()

    def _press(self, key: str) -> None:
        self._panel, command = self._commands.press(self._panel, key)
        if isinstance(command, (Close, Lift)):
            self._close()
        elif command is not None:
            note = self._commands.perform(command)
            self._panel = model.updated(self._panel, facts=self._commands.facts(), note=note)

    def _fit(self) -> None:
        size = self._application.output.get_size()
        self._panel = model.updated(self._panel, width=size.columns, height=size.rows)

    def _body(self) -> StyleAndTextTuples:
        drawing = view.draw(self._panel)
        fragments: StyleAndTextTuples = [(_STYLES["strong"], drawing.title)]
        for line in drawing.lines:
            fragments.append(("", "\n"))
            fragments += [(_STYLES[tone], text) for text, tone in line]
        return fragments

    def _footer(self) -> str:
        return view.draw(self._panel).footer
