"""Ctrl-C during a command's run of many requests."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from core.tables.pacing import INTERRUPTED
from shell.pipeline.batch import Batch


@contextmanager
def stopping_on_ctrl_c(batch: Batch) -> Iterator[None]:
    """The first Ctrl-C lets the answers that are paid for arrive. A second acts as usual."""

    def handle(_signal: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        batch.sender.stop(INTERRUPTED)

    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
