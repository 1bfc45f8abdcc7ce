"""Output for a person. Every string passes through `printable`, and none is ever read as markup."""

import io
import os
import re
from collections.abc import Iterable, Sequence
from typing import Literal, TextIO, TypeAlias

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from core.parsing.printable import printable

Tone = Literal["plain", "strong", "quiet", "good", "caution", "bad"]
Span: TypeAlias = str | tuple[str, Tone]

_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "good": "green",
    "caution": "yellow",
    "bad": "bold red",
}
_BAR_CELLS = 20
_MARGIN = "| "
# Wide enough that a line sent down a pipe is never broken, so that it can be searched for.
_PIPE_WIDTH = 100_000
# A command to copy, a bar with its percentage, or one part of an attribution.
_UNBROKEN = re.compile(r"`[^`]{1,70}`|[█░#.] +\d+%|confidence \d|(?<=\| )[^|]{1,50}?(?= \||\Z)")
# Stands for a space that must not break a line. `printable` lets none through from a user's text.
_GLUE = "\ue000"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1, in place of the command's own code.
        raise BrokenPipeError


def console_for(stream: TextIO) -> Console:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return _Console(
        file=stream,
        width=None if stream.isatty() else _PIPE_WIDTH,
        # rich would still send bold and dim under NO_COLOR.
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        markup=False,
        highlight=False,
        emoji=False,
    )


def _text(*spans: Span) -> Text:
    pairs = (span if isinstance(span, tuple) else (span, "plain") for span in spans)
    return Text.assemble(*((_glued(printable(words)), _STYLES[tone]) for words, tone in pairs))


def _glued(words: str) -> str:
    return _UNBROKEN.sub(lambda run: run[0].replace(" ", _GLUE), words)


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._console = console_for(stream)

    def line(self, *spans: Span, indent: int = 0) -> None:
        """One paragraph, wrapped to the terminal. A long path stays whole, to be copied."""
        text, room = _text(*spans), self._console.width - indent
        start = 0
        for word in re.finditer(r"(\S+) *", text.plain):
            if len(word[1]) > room and "/" in word[1]:
                if word.start() > start:
                    self._print(text[start : word.start()], indent)
                self._print(text[word.start() : word.end(1)], indent, wrap=False)
                start = word.end()
        if start == 0 or start < len(text):
            self._print(text[start:] if start else text, indent)

    def verbatim(self, text: str) -> None:
        """One line that is never broken, so that it can be copied."""
        self._console.print(Text(printable(text)), soft_wrap=True)

    def quote(self, text: str, indent: int = 0) -> None:
        """Someone else's line. Each row of it has a margin, so that none can pass for ours."""
        room = max(1, self._console.width - indent - len(_MARGIN))
        for row in Text(printable(text)).wrap(self._console, room):
            self.line((_MARGIN, "quiet"), row.plain.rstrip(), indent=indent)

    def table(
        self, rows: Iterable[Sequence[Span]], *, header: Sequence[str] = (), indent: int = 0
    ) -> None:
        table = Table(box=None, show_header=bool(header), pad_edge=False, header_style="bold")
        cells = [[_text(cell) for cell in row] for row in rows]
        for title in header or [""] * max(map(len, cells), default=0):
            table.add_column(_text(title), overflow="fold")
        for row in cells:
            table.add_row(*row)
        self._print(table, indent)

    def bar(self, share: float, *, with_percentage: bool = True) -> str:
        full, empty = "#." if self._console.options.ascii_only else "█░"
        filled = round(share * _BAR_CELLS)
        cells = (full * filled).ljust(_BAR_CELLS, empty)
        return f"{cells} {share:4.0%}" if with_percentage else cells

    def _print(self, drawing: Text | Table, indent: int, *, wrap: bool = True) -> None:
        padded = Padding(drawing, (0, 0, 0, indent), expand=False)
        options = None if wrap else self._console.options.update_width(_PIPE_WIDTH)
        for segments in self._console.render_lines(padded, options, pad=False) or [[]]:
            pieces = ((each.text.replace(_GLUE, " "), each.style or "") for each in segments)
            line = Text.assemble(*pieces)
            line.rstrip()
            self._console.print(line, soft_wrap=True)
