"""Progress is for a terminal, once there is work. Otherwise it costs no import and no thread."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Protocol


class ShowProgress(Protocol):
    def __call__(self, finished: int, total: int, note: str = "", /) -> None: ...


@contextmanager
def showing_progress(title: str) -> Iterator[ShowProgress | None]:
    """A bar on standard error, which vanishes at the end."""

    @cache
    def bar() -> Callable[..., None]:
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        from shell.cli.screen import console_for

        columns = (title, BarColumn(20), MofNCompleteColumn(), "{task.description}")
        console = console_for(sys.stderr)
        progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        return partial(stack.enter_context(progress).update, progress.add_task("", total=None))

    def show(finished: int, total: int, note: str = "") -> None:
        bar()(completed=finished, total=total, description=note)

    with ExitStack() as stack:
        yield show if sys.stderr.isatty() else None
