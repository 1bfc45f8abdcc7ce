"""The result of asking the questions that a class declares."""

from typing import Any, Generic

from msgspec import Struct

from core.protocol.declared import Q, answers_as, as_json
from core.results.annotation import Annotation
from core.results.serialisable import Serialisable


class Asked(Struct, Serialisable, Generic[Q], frozen=True):
    """`answers` is None unless Jev gave a usable answer, and then `hint` says why not."""

    answers: Q | None
    annotation: Annotation

    def __bool__(self) -> bool:
        return self.answers is not None

    @property
    def hint(self) -> str:
        return self.annotation.hint

    @property
    def retry_after(self) -> float | None:
        """The seconds to wait before asking again, after a rate limit."""
        return self.annotation.retry_after

    def to_dict(self) -> dict[str, Any]:
        return {
            "answers": None if self.answers is None else as_json(self.answers),
            "annotation": self.annotation.to_dict(),
            "hint": self.hint,
            "retry_after": self.retry_after,
        }


def typed_result(declared: type[Q], annotation: Annotation) -> Asked[Q]:
    """`annotation` is that of a `judge` call with `questions_of(declared)`."""
    answers = answers_as(declared, annotation.answers) if annotation.used else None
    return Asked(answers, annotation.previewed_with("`shell.preview`"))
