"""Sends many inputs side by side, each as a call of its own, under one admission.

Once the batch's source or settings have changed, nothing more is sent.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Lock
from typing import TypeVar

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.gate.freshness import SUPERSEDED, check_item
from core.gate.policy import intend_item
from core.reasons import PASSED, Refusal, recover
from core.results.annotation import Annotation
from core.results.audit import Audit, Audited, Item, digest_source
from shell.deadline import Cancellation
from shell.pipeline.admission import Admission, Call, Check, admit
from shell.pipeline.observing import observed
from shell.pipeline.sending import AuthorizedCall
from shell.settings.config_file import Loaded
from shell.threads import in_parallel

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], object]
"""Called with the number of items finished, from zero, and the number of items."""


class Batch:
    """`check` says whether the batch's own settings and source are as they were."""

    def __init__(self, admission: Admission, check: Check) -> None:
        self._check = check
        self._checking = Lock()
        self._state = PASSED
        self._cancellation = Cancellation()
        snapshot = admission.snapshot
        # Each item is authorized under the batch's settings, and `check` watches the live ones.
        self._call = replace(
            admission.call,
            config=Loaded(Success(snapshot.settings), snapshot.stamp, admission.settings_source),
            cancellation=self._cancellation,
            check_batch=self.check_current,
        )

    def check_current(self) -> Result[None, Refusal]:
        return self._note(self._check)

    def _note(self, check: Check) -> Result[None, Refusal]:
        """The first failure is kept, so that changing something back does not revive the batch."""
        # The lock also keeps a caller's source and config functions from running concurrently.
        with self._checking:
            self._state = self._state.bind(lambda _: check())
            return self._state

    def cancel(self) -> None:
        """Nothing more leaves, and the calls in flight end at once."""
        self._cancellation.cancel()
        self._note(lambda: Failure(SUPERSEDED))

    def call_for(self, capability: str) -> Call:
        """An item's call, which still has every gate to pass."""
        return replace(self._call, intent=intend_item(self._call.intent, capability))

    def ask(self, capability: str, source: object) -> Annotation:
        """One item, which the caller reports. It never reads the cache, for a guard either."""
        call = self.call_for(capability)
        asked = admit(call).map(lambda admission: AuthorizedCall(admission, source).ask())
        annotation = recover(asked, lambda refused: refused)
        self._note(lambda: check_item(annotation.reason))
        return annotation

    def run(
        self, work: Callable[[T], R], items: Sequence[T], at_once: int, progress: Progress | None
    ) -> list[R]:
        """`work` for each item, in order. An exception, such as Ctrl-C, cancels the batch."""

        def tell(finished: int) -> None:
            # A broken display must not cost answers that are paid for.
            with suppress(Exception):
                if progress:
                    progress(finished, len(items))

        tell(0)
        return in_parallel(work, items, at_once, on_finished=tell, on_interrupt=self.cancel)


def audit_items(call: AuthorizedCall, items: Sequence[Item], progress: Progress | None) -> Audit:
    """A change during the audit voids all of its answers."""
    batch = Batch(call.admission, call.check_current)
    asked: dict[int, Annotation] = {}

    def ask(index: int) -> None:
        asked[index] = batch.ask(items[index].capability, items[index].input)

    try:
        batch.run(ask, range(len(items)), limits.AUDIT_ITEMS, progress)
    finally:
        # Also on Ctrl-C, so that the observer learns what had left.
        current, observer = batch.check_current(), call.admission.call.observer
        annotations = [observed(observer, asked[each].provided(current)) for each in sorted(asked)]
    audited = tuple(map(Audited, (item.id for item in items), annotations))
    return Audit(digest_source(call.content.value_or(None)), audited, complete=current == PASSED)
