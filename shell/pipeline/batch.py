"""Sends many inputs side by side, each as a call of its own, under one admission.

Once the batch's source or settings have changed, nothing more is sent.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from threading import Lock
from typing import ParamSpec, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.gate.freshness import SUPERSEDED, check_item
from core.gate.policy import intend_item
from core.limits import AUDIT_ITEMS
from core.plan import Plan, require_one
from core.reasons import PASSED, Refusal, recover
from core.results.annotation import Annotation
from core.results.audit import Audit, Audited, Item, digest_source
from core.tables.pacing import Limits
from core.tables.pricing import estimate_for
from shell.deadline import Cancellation
from shell.pipeline.admission import Admission, Call, Check, admit
from shell.pipeline.observing import observed
from shell.pipeline.sender import Sender, Task
from shell.pipeline.sending import AuthorizedCall
from shell.settings.config_file import Loaded

P = ParamSpec("P")
T = TypeVar("T")
Progress = Callable[[int, int], object]
"""Called with the number of items finished, from zero, and the number of items."""

_DEFAULT_LIMITS = Limits()


class PlannedCall(Struct, frozen=True):
    call: AuthorizedCall
    plan: Plan

    def send(self) -> Annotation:
        # The wait for its turn is not the call's time.
        admission = self.call.admission
        self.call.admission = replace(admission, began=admission.call.effects.clock())
        (annotation,) = self.call.send(self.plan)
        return annotation


Prepared: TypeAlias = Result[PlannedCall, Annotation]
"""An item that is ready for its turn, or that the gate refused."""


class Batch:
    """`check` says whether the batch's own settings and source are as they were."""

    def __init__(
        self,
        admission: Admission,
        check: Check,
        limits: Limits = _DEFAULT_LIMITS,
        waiting: Callable[[float], object] | None = None,
    ) -> None:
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
        self.sender = Sender(admission.call, self.check_current, self.cancel, limits, waiting)

    @property
    def stopped(self) -> Refusal | None:
        """Why nothing more is sent, if that is so."""
        return self.sender.pacer.stopped

    def check_current(self) -> Result[None, Refusal]:
        return self._note(self._check)

    def _note(self, check: Check) -> Result[None, Refusal]:
        """The first failure is kept, so that changing something back does not revive the batch."""
        # The lock also keeps a caller's source and config functions from running concurrently.
        with self._checking:
            self._state = self._state.bind(lambda _: check())
            self._state.alt(self.sender.stop)
            return self._state

    def cancel(self) -> None:
        """Nothing more leaves, and the calls in flight end at once."""
        self._cancellation.cancel()
        self._note(lambda: Failure(SUPERSEDED))

    def call_for(self, capability: str) -> Call:
        """An item's call, which still has every gate to pass."""
        return replace(self._call, intent=intend_item(self._call.intent, capability))

    def prepare(self, capability: str, source: object) -> Prepared:
        """Admit, read and plan one item. It never reads the cache, for a guard either."""

        def planned(admission: Admission) -> PlannedCall:
            call = AuthorizedCall(admission, source)
            plan = call.plan()
            return PlannedCall(call, replace(plan, requests=plan.requests.bind(require_one)))

        return self._admit(capability).map(planned)

    def unsent(self, capability: str) -> Annotation:
        """The annotation of an item that a stopped batch did not reach."""
        why = self.stopped or SUPERSEDED
        return recover(self._admit(capability).map(lambda each: each.refuse(why)), lambda it: it)

    def _admit(self, capability: str) -> Result[Admission, Annotation]:
        admitted = admit(self.call_for(capability))
        admitted.alt(self._note_item)
        return admitted

    def _note_item(self, annotation: Annotation) -> Annotation:
        check_item(annotation.reason).alt(lambda why: self._note(lambda: Failure(why)))
        return annotation

    def send(
        self,
        items: Iterable[tuple[T, Prepared]],
        *,
        ordered: bool = False,
        report: Callable[[T, Annotation], object] | None = None,
    ) -> Generator[tuple[T, Annotation], None, None]:
        """Each item's tag and annotation as its call ends, or in order, until the batch stops.

        Each is sent once at most. `report` takes the observer's place, and also hears of the calls
        that are cancelled when the generator is closed early.
        """

        def task_for(tag: T, prepared: Prepared) -> Task[tuple[T, Annotation]]:
            def run() -> tuple[tuple[T, Annotation], Sequence[Annotation]]:
                annotation = recover(prepared.map(PlannedCall.send), lambda refused: refused)
                return (tag, self._note_item(annotation)), (annotation,)

            requests = prepared.map(lambda each: each.plan.requests.value_or(())).value_or(())
            return Task(run, estimate_for(len(requests), sum(len(it.body) for it in requests)))

        def tell(ended: tuple[T, Annotation]) -> object:
            return report(*ended) if report else observed(self._call.observer, ended[1])

        return self.sender.run((task_for(*item) for item in items), tell, ordered=ordered)


def tell_progress(progress: Callable[P, object] | None, *told: P.args, **named: P.kwargs) -> None:
    # A broken display must not cost answers that are paid for.
    with suppress(Exception):
        if progress:
            progress(*told, **named)


def waiting_note(seconds: float) -> str:
    return f"next request in {seconds:.0f} s" if seconds >= 1 else ""


def audit_items(call: AuthorizedCall, items: Sequence[Item], progress: Progress | None) -> Audit:
    """A change during the audit voids all of its answers."""
    batch = Batch(call.admission, call.check_current, Limits(concurrency=AUDIT_ITEMS))
    asked: dict[int, Annotation] = {}
    prepared = enumerate(batch.prepare(item.capability, item.input) for item in items)
    try:
        tell_progress(progress, 0, len(items))
        with closing(batch.send(prepared, report=asked.__setitem__)) as ended:
            for finished, _ in enumerate(ended, 1):
                tell_progress(progress, finished, len(items))
        for index in range(len(asked), len(items)):
            asked[index] = batch.unsent(items[index].capability)
    finally:
        # Also on Ctrl-C, so that the observer learns what had left.
        current, observer = batch.check_current(), call.admission.call.observer
        annotations = [observed(observer, asked[each].provided(current)) for each in sorted(asked)]
    audited = tuple(map(Audited, (item.id for item in items), annotations))
    return Audit(digest_source(call.content.value_or(None)), audited, complete=current == PASSED)
