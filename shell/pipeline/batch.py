"""Sends the items of one source at once, each as a call of its own.

Drift in the source or the settings stops the items not yet sent, and voids them all.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from threading import Lock

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.gate import freshness
from core.gate.policy import intend
from core.parsing.jsondata import with_valid_unicode
from core.protocol.request import digest_input
from core.reasons import Reason, Refusal
from core.results.annotation import Annotation
from core.results.audit import Audit, Audited, Item
from shell.api.run import ask
from shell.deadline import Cancellation
from shell.pipeline.admission import Admission, admit
from shell.pipeline.observing import Observer, observed
from shell.pipeline.sending import AuthorizedCall
from shell.pipeline.sources import Content
from shell.settings.config_file import Loaded
from shell.threads import in_parallel

Progress = Callable[[int, int], object]
"""Called with the number of items finished, from zero, and the number of items."""

# What an item can notice by itself. It is `disabled` only if an override has appeared.
_DRIFT_SHOWN_BY: Mapping[Reason, Refusal] = {
    "disabled": freshness.POLICY_CHANGED,
    "policy_changed": freshness.POLICY_CHANGED,
    "superseded": freshness.SUPERSEDED,
}


def run_batch(
    admission: Admission,
    source: object,
    select: Callable[[Content], Result[Sequence[Item], Refusal]],
    observer: Observer | None,
    progress: Progress | None,
) -> Audit | Annotation:
    """An annotation alone when the source could not be read or held no valid items."""
    passage = AuthorizedCall(admission, source, observer)
    selected = passage.content.bind(select)
    if isinstance(selected, Failure):
        return observed(observer, passage.refuse(selected.failure()))
    items = selected.unwrap()
    batch = _Batch(passage)
    try:
        batch.ask_each(items, progress)
    finally:
        # Also on Ctrl-C, so that the observer learns what had left.
        refusal = batch.drift()
        annotations = [
            observed(observer, annotation.refused(refusal) if refusal else annotation)
            for _, annotation in sorted(batch.asked.items())
        ]
    audited = tuple(map(Audited, (item.id for item in items), annotations))
    return Audit(_digest(passage.content.unwrap()), audited, complete=refusal is None)


def _digest(content: Content) -> str:
    if isinstance(content, bytes):
        return sha256(content).hexdigest()
    return digest_input(with_valid_unicode(content)).unwrap()


class _Batch:
    def __init__(self, passage: AuthorizedCall) -> None:
        self.asked: dict[int, Annotation] = {}
        self._passage = passage
        self._looking = Lock()
        self._drifted: Refusal | None = None
        self._cancellation = Cancellation()
        witness = passage.admission.witness
        # Each item is authorized under the batch's settings, and `drift` watches the live ones.
        self._call = replace(
            passage.admission.call,
            config=Loaded(Success(witness.settings), witness.stamp),
            cancellation=self._cancellation,
            batch_drift=self.drift,
        )

    def drift(self, noticed: Refusal | None = None) -> Refusal | None:
        """The first drift is kept, so that changing something back does not revive the batch."""
        # The lock also keeps a caller's source and config functions from running concurrently.
        with self._looking:
            self._drifted = self._drifted or noticed or self._passage.drift()
            return self._drifted

    def ask_each(self, items: Sequence[Item], progress: Progress | None) -> None:
        _tell(progress, len(items), 0)
        on_finished = partial(_tell, progress, len(items))
        numbered = list(enumerate(items))
        in_parallel(
            self._ask,
            numbered,
            limits.AUDIT_ITEMS,
            on_finished=on_finished,
            on_interrupt=self._stop,
        )

    def _stop(self) -> None:
        """On Ctrl-C, nothing more may leave."""
        self._cancellation.cancel()
        self.drift(freshness.SUPERSEDED)

    def _ask(self, numbered: tuple[int, Item]) -> None:
        index, item = numbered
        intent = intend(item.capability, allow_export=self._call.intent.allow_export)
        admitted = admit(replace(self._call, intent=intent))
        if isinstance(admitted, Failure):
            annotation = admitted.failure().annotation
        else:
            annotation = ask(admitted.unwrap(), item.input, self._passage.observer)
        self.asked[index] = annotation
        if noticed := _DRIFT_SHOWN_BY.get(annotation.reason):
            self.drift(noticed)


def _tell(progress: Progress | None, total: int, finished: int) -> None:
    # A broken display must not cost answers that are paid for.
    if progress:
        with suppress(Exception):
            progress(finished, total)
