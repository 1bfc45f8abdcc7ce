"""Every capability. Its rubric is in the module of the same name, which is loaded on first use."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any, Final, Literal, get_args

from msgspec import Struct

from core import limits


class Summary(Struct, frozen=True):
    """What a capability is for, what it sends, and its limits."""

    purpose: str
    sends: str
    longest_seconds: float = 60.0
    input_bytes: int = limits.INPUT_BYTES
    # Whether it has rules that are of use with no permission, consent or key.
    works_offline: bool = False


# Each declares the rest itself, as the `GUARD` of its file in core/guards.
GuardName = Literal[
    "tool_guard",
    "reply_review",
    "injection_screen",
    "prose_check",
    "completion_check",
]
CapabilityName = Literal[
    "prd_review",
    "evidence_triage",
    "proof_contracts",
    "skill_suggestion",
    "context_ranking",
    "incident_triage",
    "voice_intent",
    "browser_element_resolution",
    "judge",
    GuardName,
]

GUARDS: Final[tuple[str, ...]] = get_args(GuardName)
# An agent host has no flag to pass, so these can hold standing consent.
AGENT_CAPABILITIES: Final = (*GUARDS, "judge")

_QUESTIONS: Final = {
    "prd_review": Summary(
        "Are acceptance criteria observable, and do they cover failure?",
        "the acceptance criteria that you select",
    ),
    "evidence_triage": Summary(
        "Does an observation support a claim?",
        "one claim and one observation",
    ),
    "proof_contracts": Summary(
        "Which observation is a claim missing?",
        "one claim",
    ),
    "skill_suggestion": Summary(
        "Which skill fits an intent?",
        "an intent, and the id and description of each candidate",
    ),
    "context_ranking": Summary(
        "How relevant is each text to an intent?",
        "an intent, and the id and text of each candidate",
    ),
    "incident_triage": Summary(
        "What kind of incident is this, and what should be checked next?",
        "one observation",
    ),
    "voice_intent": Summary(
        "What does a spoken request ask for?",
        "the text of one utterance",
        longest_seconds=1.0,
    ),
    "browser_element_resolution": Summary(
        "Which page element matches a description?",
        "the target and scope, and the id, role, text and state of each element offered",
    ),
    "judge": Summary(
        "Your own yes/no, choice and score questions.",
        "the input and questions that you, or your agent, supply",
    ),
}
ANVIL_CAPABILITIES: Final = tuple(name for name in _QUESTIONS if name != "judge")
_NAMES: Final[tuple[str, ...]] = get_args(CapabilityName)


@cache
def load_guard(name: str) -> Any:
    """For the layers below the guards. The others use `core.guards.guard_named`, which is typed."""
    return import_module(f"core.guards.{name}").GUARD


class _Catalog(Mapping[str, Summary]):
    """Listing or testing names loads no guard."""

    def __getitem__(self, name: str) -> Summary:
        summary: Summary = load_guard(name) if name in GUARDS else _QUESTIONS[name]
        return summary

    def __contains__(self, name: object) -> bool:
        return name in _NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


CATALOG: Final = _Catalog()


def input_limit(capability: str | None) -> int:
    return CATALOG[capability].input_bytes if capability else limits.INPUT_BYTES
