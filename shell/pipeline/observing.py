"""Tells an observer about a call. An observer can never change a result."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Final, TypeAlias

from returns.result import Failure

from core.results.annotation import Annotation

if TYPE_CHECKING:
    from core.guards.verdict import Verdict
    from core.history.record import Record
    from shell.storage.store import Trouble

Observer: TypeAlias = Callable[["Record"], object]


class _History:
    """The one observer that also hears of a request before it leaves, so that no crash loses it."""

    def __init__(self) -> None:
        self._trouble: Trouble | None = None
        self._has_told = False

    def __call__(self, record: "Record", call_id: str | None = None) -> None:
        from shell.storage import history

        match history.append(record, call_id):
            case Failure(trouble):
                self._trouble = trouble
            case _:
                self._has_told = False

    def take_notice(self) -> str:
        """What to tell the user when records begin to be lost. Otherwise, and after that, empty."""
        trouble, self._trouble = self._trouble, None
        if trouble is None or self._has_told:
            return ""
        from shell.storage import history

        self._has_told = True
        notice = f"Calls to Jev are not being recorded: {trouble.finding} {trouble.fix}"
        return notice if history.is_first_to_tell() else ""


# The observer of every command but `bridge` and `demo`.
HISTORY: Final = _History()


def report_sending(observer: Observer | None, parts: Sequence[Annotation]) -> None:
    if observer is HISTORY:
        from core.history.record import unfinished_record

        with suppress(Exception):
            HISTORY(unfinished_record(parts, time.time()), parts[0].call_id)


def report(observer: Observer | None, result: "Annotation | Verdict") -> None:
    if observer is None:
        return
    from core.history.record import record_of

    record = record_of(result, time.time())
    first = result if isinstance(result, Annotation) else result.annotations[0]
    with suppress(Exception):
        if observer is HISTORY:
            HISTORY(record, first.call_id)
        else:
            observer(record)


def observed(observer: Observer | None, annotation: Annotation) -> Annotation:
    """`annotation`, once it is reported. A call that was off leaves no record."""
    if annotation.requested:
        report(observer, annotation)
    return annotation
