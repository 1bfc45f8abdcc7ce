"""`ask_many`: the questions that a class declares, about each item of an iterable of any length."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, TypeVar

from returns.result import Failure, Success

from core.gate.policy import intend
from core.protocol.declared import Q, questions_of
from core.reasons import recover
from core.results.annotation import Annotation
from core.results.asked import Asked, typed_result
from core.tables.pacing import DEFAULT_CONCURRENCY, DEFAULT_RATE, Limits
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, admit
from shell.pipeline.batch import Batch, Prepared
from shell.pipeline.observing import Observer, observed
from shell.pipeline.sources import Deferred, judge_input
from shell.settings.config_file import Config

T = TypeVar("T")
_CAPABILITY = "judge"


def ask_many(
    questions: type[Q],
    items: Iterable[T],
    *,
    state: Callable[[T], object] | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    rate: int = DEFAULT_RATE,
    max_cost: float | None = None,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
) -> Generator[tuple[T, Asked[Q]], None, None]:
    """Yield every item with its result, in order, asking as the results are read.

    Each item is one request, and none is sent twice. Once a failure would befall every item,
    nothing more is sent, and each remaining result says why.

    Args:
        questions: Your subclass of `Questions`.
        items: Taken a little ahead of the results, so it may be of any length.
        state: Gives what to send for an item, as `ask` takes it. By default that is the item.
        concurrency: The most requests at once.
        rate: The most requests in any minute, counting those of this program's other batches.
        max_cost: The most dollars to spend. The other arguments are `run`'s.
    """
    asked = questions_of(questions)
    if isinstance(items, str | bytes):
        raise TypeError("`items` is one text. Pass a list of texts, or use shell.ask.")
    limits = Limits(concurrency=concurrency, rate=rate, max_cost=max_cost)
    match limits.checked():
        case Failure(refusal):
            raise ValueError(refusal.detail)
    intent = intend(_CAPABILITY, allow_export=allow_export, disabled=disabled)
    call = Call(intent, config, timeout_seconds, generation, effects or REAL, observer)

    def source_for(item: T) -> object:
        source: Any = judge_input(state(item) if state else item, asked)
        # Copied at once, since an iterable may fill one object again for its next item.
        return Deferred(lambda: Success(source)) if isinstance(source, dict) else source

    def results() -> Generator[tuple[T, Asked[Q]], None, None]:
        sent = admit(call).map(lambda admission: _send(admission, limits, iter(items), source_for))
        annotated = recover(sent, lambda why: _each_with(items, observed(observer, why)))
        with closing(annotated):
            for item, annotation in annotated:
                yield item, typed_result(questions, annotation)

    return results()


def _send(
    admission: Admission, limits: Limits, items: Iterator[T], source_for: Callable[[T], object]
) -> Generator[tuple[T, Annotation], None, None]:
    batch, taken = Batch(admission, admission.check_current, limits), deque[T]()

    def prepared() -> Iterator[tuple[None, Prepared]]:
        for item in items:
            taken.append(item)
            yield None, batch.prepare(_CAPABILITY, source_for(item))

    with closing(batch.send(prepared(), ordered=True)) as ended:
        for _, annotation in ended:
            yield taken.popleft(), annotation
    if batch.stopped:
        yield from _each_with(chain(taken, items), batch.unsent(_CAPABILITY))


def _each_with(items: Iterable[T], why: Annotation) -> Generator[tuple[T, Annotation], None, None]:
    return ((item, why) for item in items)
