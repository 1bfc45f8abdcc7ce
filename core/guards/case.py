"""What a guard is: how it frames an input as questions, and how it weighs the answers."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, TypeVar

from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.answers import Answers
from core.guards.parts import in_parts
from core.guards.settings import GuardSettings
from core.guards.surroundings import Surroundings
from core.guards.verdict import Action, Finding
from core.jsondata import Json
from core.questions import Rubric
from core.reasons import Reason, Refusal
from core.request import Prompt
from core.secrets import Masker

Input = TypeVar("Input")
Own = TypeVar("Own", bound=GuardSettings)


class Case(Struct, frozen=True):
    """An input as a guard framed it. With no prompts, there is nothing for Jev to judge."""

    prompts: Result[tuple[Prompt, ...], Refusal] = Success(())
    masked: Mapping[str, int] = {}
    local: tuple[Finding, ...] = ()
    # False for a tool that the guard's `tools` setting leaves out.
    guarded: bool = True
    # Whether a failure caused by this content is left to `on_failure`, like an outage.
    excused: bool = False


NOT_SHOWN = "(not shown: the file holds secrets)"
UNGUARDED = Case(guarded=False)
SECRET_TEXT = Case(Failure(Refusal("sensitive_source", "The text is a secret source's.")))


class Guard(Struct, Generic[Input, Own], frozen=True, kw_only=True):
    input_type: type[Input]
    # Every set of questions that the guard may ask.
    rubrics: tuple[Rubric, ...]
    frame: Callable[[Input, Own, Surroundings], Case]
    # The last argument is how often the guard has already stopped this in the current turn.
    judge: Callable[[Answers, Own, int], Finding]
    # The action and the sentence for each value of `on_failure`.
    on_failure: Mapping[str, tuple[Action, str]]
    # What the agent can do next, by action.
    next_steps: Mapping[Action, str]
    # The least `on_failure` for a failure that the content itself caused.
    on_content_failure: str = "warn"
    # Failures that are themselves what the guard looks for.
    always_blocks: tuple[Reason, ...] = ()


def guard_named(name: str) -> Guard[Any, Any]:
    guard: Guard[Any, Any] = import_module(f"core.guards.{name}").GUARD
    return guard


def mask_facts(facts: Mapping[str, Json], masker: Masker) -> dict[str, Json]:
    """Mask the short texts that go with a judged one, such as its tool and path."""
    return {
        name: masker.mask(fact) if isinstance(fact, str) else fact for name, fact in facts.items()
    }


def text_case(
    facts: Mapping[str, Json],
    text: str,
    rubric: Rubric,
    around: Surroundings,
    max_bytes: int = limits.REQUEST_BYTES,
) -> Case:
    """The case for one text, judged whole. A blank one needs no request."""
    if not text.strip():
        return Case()
    masker = Masker()
    masked = masker.mask(text)
    prompts = in_parts(mask_facts(facts, masker), "text", masked, rubric, around.model, max_bytes)
    return Case(prompts, masker.counts)
