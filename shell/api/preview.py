"""`preview`: exactly what a call would send. It needs no enablement, and reads no key."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from returns.result import Result

from core.catalog import CATALOG, CapabilityName
from core.reasons import Refusal, recover
from core.results import notices
from core.results.serialisable import Serialisable
from shell.pipeline.admission import Questions
from shell.pipeline.planning import plan_locally
from shell.pipeline.sources import judge_input
from shell.settings import config_file
from shell.settings.config_file import Config

if TYPE_CHECKING:
    from core.protocol import declared


class Preview(Struct, Serialisable, frozen=True, kw_only=True):
    """What would be sent or, in `refusal`, why nothing would."""

    capability: str | None
    refusal: Refusal | None = None
    # One for a question. A guard has one for each part, or none.
    bodies: tuple[str, ...] = ()
    masked: Mapping[str, int] = {}
    input_digest: str | None = None
    rubric_digest: str | None = None

    def __repr__(self) -> str:
        return f"Preview({self.capability!r}, {self.size} bytes, refusal={self.refusal!r})"

    @property
    def body(self) -> str:
        return self.bodies[0] if self.bodies else ""

    @property
    def size(self) -> int:
        return sum(len(body.encode()) for body in self.bodies)

    @property
    def hint(self) -> str:
        return notices.hint(self.refusal, self.capability) if self.refusal else ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "capability": self.capability,
            "body": self.body,
            "further_bodies": list(self.bodies[1:]),
            "bytes": self.size,
            "masked": dict(self.masked),
            "input_digest": self.input_digest,
            "rubric_digest": self.rubric_digest,
        }


def preview(
    capability: "CapabilityName | type[declared.Questions]",
    source: object,
    *,
    questions: Questions = None,
    config: Config = None,
) -> Preview:
    """The request that `run` or `check` would send for `source`, or `ask` if given a class."""
    if isinstance(capability, type):
        from core.protocol.declared import questions_of

        return preview(
            "judge",
            judge_input(source, questions_of(capability)),
            questions=questions,
            config=config,
        )
    if not isinstance(capability, str) or capability not in CATALOG:
        return Preview(capability=None, refusal=Refusal("unsupported_capability"))
    loaded = config_file.load(config)
    previewed: Result[Preview, Refusal] = Result.do(
        Preview(
            capability=capability,
            bodies=tuple(request.body.decode() for request in requests),
            masked=plan.masked,
            input_digest=plan.input_digest,
            rubric_digest=requests[0].rubric.digest if requests else None,
        )
        for plan in loaded.settings.map(
            partial(plan_locally, capability, source, questions=questions)
        )
        for requests in plan.requests
    )
    return recover(previewed, lambda refusal: Preview(capability=capability, refusal=refusal))
