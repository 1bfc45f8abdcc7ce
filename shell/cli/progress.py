"""Progress is for a terminal, once there is work. Otherwise it costs no import and no thread."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial


@contextmanager
def showing_progress(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar on standard error, to be told the number finished and the total. It then vanishes."""

    @cache
    def bar() -> Callable[..., None]:
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        from shell.cli.screen import console_for

        columns, console = (title, BarColumn(), MofNCompleteColumn()), console_for(sys.stderr)
        progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        return partial(stack.enter_context(progress).update, progress.add_task(title, total=None))

    def show(finished: int, total: int) -> None:
        bar()(completed=finished, total=total)

    with ExitStack() as stack:
        yield show if sys.stderr.isatty() else None
