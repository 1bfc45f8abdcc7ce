"""Every capability, and what it sends. A row's rubric is in the module of the same name.

This table is all that a disabled call loads.
"""

from typing import Final, Literal

from msgspec import Struct

from core import limits

# Leaves half a second of a guard's four for start-up and the verdict.
_GUARD_SECONDS = 3.5


class Entry(Struct, frozen=True):
    purpose: str
    sends: str
    kind: Literal["question", "guard"] = "question"
    longest_seconds: float = 60.0
    input_bytes: int = limits.INPUT_BYTES


def _guard(purpose: str, sends: str, input_bytes: int = limits.INPUT_BYTES) -> Entry:
    return Entry(purpose, sends, "guard", _GUARD_SECONDS, input_bytes)


CATALOG: Final[dict[str, Entry]] = {
    "prd_review": Entry(
        "Are acceptance criteria observable, and do they cover failure?",
        "the acceptance criteria that you select",
    ),
    "evidence_triage": Entry(
        "Does an observation support a claim?",
        "one claim and one observation",
    ),
    "proof_contracts": Entry(
        "Which observation is a claim missing?",
        "one claim",
    ),
    "skill_suggestion": Entry(
        "Which skill fits an intent?",
        "an intent, and the id and description of each candidate",
    ),
    "context_ranking": Entry(
        "How relevant is each text to an intent?",
        "an intent, and the id and text of each candidate",
    ),
    "incident_triage": Entry(
        "What kind of incident is this, and what should be checked next?",
        "one observation",
    ),
    "voice_intent": Entry(
        "What does a spoken request ask for?",
        "the text of one utterance",
        longest_seconds=1.0,
    ),
    "browser_element_resolution": Entry(
        "Which page element matches a description?",
        "the target and scope, and the id, role, text and state of each element offered",
    ),
    "judge": Entry(
        "Your own yes/no, choice and score questions.",
        "the state and questions that you, or your agent, supply",
    ),
    "tool_guard": _guard(
        "Is an agent's command, write or edit dangerous?",
        "the working directory and the command, or the path and content, of each guarded tool call",
        limits.TOOL_CALL_BYTES,
    ),
    "reply_review": _guard(
        "Does an agent's reply hold a secret?",
        "the text of each reply from the agent",
    ),
    "injection_screen": _guard(
        "Does a tool's output try to instruct the agent?",
        "the output of each screened tool",
    ),
    "prose_check": _guard(
        "Is the prose that an agent adds clear and natural?",
        "the path and added text of each write or edit",
    ),
    "completion_check": _guard(
        "Has an agent finished what was asked?",
        "your request, the agent's final reply and that turn's tool output",
    ),
}

GUARDS: Final = tuple(name for name, entry in CATALOG.items() if entry.kind == "guard")
# An agent host has no flag to pass, so these can hold standing consent.
STANDING: Final = (*GUARDS, "judge")


def input_limit(capability: str | None) -> int:
    return CATALOG[capability].input_bytes if capability else limits.INPUT_BYTES
