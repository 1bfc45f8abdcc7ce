"""`jev_judge` as an agent sees it, on any host. An answer always comes with its attribution."""

from typing import Final

import msgspec
from msgspec import Struct

from core import limits
from core.parsing.jsondata import Json
from core.results.annotation import Annotation

NAME: Final = "jev_judge"
DESCRIPTION: Final = (
    "Ask TypeSafe's Jev, a fast cloud classifier, a batch of typed questions about a state that "
    "you supply: yes/no (noul), one of several labels (choice), or a level on a scale (score). "
    "It returns probabilities, which are advice and are not calibrated. It is no text generator, "
    "fact source or permission check, and it sees nothing but `state`. The state and questions "
    "leave this machine, with known secrets masked. Put related questions in one call, of at "
    f"most {limits.size_name(limits.REQUEST_BYTES)}."
)
INPUT_SCHEMA: Final[dict[str, Json]] = {
    "type": "object",
    "properties": {
        "state": {
            "description": "Everything that the questions are about.",
            "anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {}}],
        },
        "questions": {
            "type": "object",
            "description": f"1 to {limits.QUESTIONS} questions, by an id of your choice. Each is "
            '{"type": "noul", "instructions": "Is ...?"}, or {"type": "choice", "instructions": '
            '"...", "criteria": {"label": "meaning", ...}} with 2 to 255 labels, or {"type": '
            '"score", "instructions": "...", "criteria": ["lowest", ..., "highest"]} with 2 to 10 '
            "levels.",
            "additionalProperties": {
                "type": "object",
                "properties": {
                    "type": {"type": "string", "enum": ["noul", "choice", "score"]},
                    "instructions": {"type": "string"},
                    "criteria": {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}]},
                },
                "required": ["type"],
            },
        },
    },
    "required": ["state", "questions"],
    "additionalProperties": False,
}

# The usual remedies name a flag and a file, and a tool call has neither.
_AGENT_CAN_FIX: Final = frozenset({"invalid_input", "input_too_large", "sensitive_source"})
_GIVE_CONSENT: Final = "Give standing consent with `anvil-jev enable judge --allow-export`."


class JudgeResult(Struct, frozen=True):
    text: str
    is_error: bool


def result_of(annotation: Annotation) -> JudgeResult:
    if annotation.used:
        body = {"attribution": annotation.attribution, "answers": annotation.answers}
        return JudgeResult(msgspec.json.encode(body).decode(), is_error=False)
    if annotation.reason in _AGENT_CAN_FIX:
        advice = f"{annotation.detail} Correct the arguments and call again."
    else:
        unconsented = annotation.reason == "export_permission_required"
        hint = _GIVE_CONSENT if unconsented else annotation.hint
        advice = f"Go on without Jev's answer. For the user: {hint}"
    return JudgeResult(f"{annotation.attribution}\n{advice}", is_error=True)
