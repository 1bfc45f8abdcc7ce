"""Tells an observer about a call. An observer can never change a result."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Final, TypeAlias

from returns.result import Failure

from core.results.annotation import Annotation

if TYPE_CHECKING:
    from core.guards.verdict import Verdict
    from core.history.record import HostCall, Record
    from core.protocol.request import Request
    from shell.storage.store import StoreFailure

Observer: TypeAlias = Callable[["Record"], object]


class _History:
    """The one observer that also hears of a request before it leaves, so that no crash loses it."""

    def __init__(self) -> None:
        self._trouble: StoreFailure | None = None
        self._has_told = False

    def __call__(
        self, record: "Record", call_id: str | None = None, *, in_run: bool = False
    ) -> int | None:
        """The id of the record's row, if it has one yet."""
        from shell.storage import history

        match appended := history.append(record, call_id, in_run=in_run):
            case Failure(trouble):
                self._trouble = trouble
            case _:
                self._has_told = False
        return appended.value_or(None)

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


class _RunHistory:
    """The history, for a command that may make any number of calls. They push out no others."""

    def __call__(self, record: "Record", call_id: str | None = None) -> int | None:
        return HISTORY(record, call_id, in_run=True)


RUN_HISTORY: Final = _RunHistory()


class HostHistory:
    """The history, for the calls of one event in a host."""

    def __init__(self, origin: "HostCall", *, in_run: bool = False) -> None:
        self._origin, self._in_run = origin, in_run

    def __call__(self, record: "Record", call_id: str | None = None) -> int | None:
        return HISTORY(self._origin.added_to(record), call_id, in_run=self._in_run)


AnyHistory: TypeAlias = _History | _RunHistory | HostHistory


@contextmanager
def recording(
    observer: Observer | None, parts: Sequence[tuple["Request", Annotation]]
) -> Iterator[None]:
    """Around sending. The history hears first, and a program's observer only if it is cut short."""
    if observer is None or all(annotation.cached for _, annotation in parts):
        yield
        return
    from core.history.record import unfinished_record

    def tell() -> None:
        _tell(observer, unfinished_record(parts, time.time()), parts[0][1].call_id)

    if isinstance(observer, AnyHistory):
        tell()
    try:
        yield
    except KeyboardInterrupt:
        tell()
        raise


def report(observer: Observer | None, result: "Annotation | Verdict") -> int | None:
    """The id of the result's row, if the observer is the history."""
    if observer is None:
        return None
    from core.history.record import record_of

    parts = (result,) if isinstance(result, Annotation) else result.annotations
    return _tell(observer, record_of(result, time.time()), parts[0].call_id if parts else None)


def _tell(observer: Observer, record: "Record", call_id: str | None) -> int | None:
    with suppress(Exception):
        if isinstance(observer, AnyHistory):
            return observer(record, call_id)
        observer(record)
    return None


def observed(observer: Observer | None, annotation: Annotation) -> Annotation:
    """`annotation`, once it is reported. A call that was off leaves no record."""
    if annotation.requested:
        report(observer, annotation)
    return annotation
