"""What a case can expect, how an answer reads as one of those labels, and the class it falls in."""

from collections.abc import Mapping
from typing import Annotated, Final, TypeAlias

from msgspec import Meta

from core.protocol.answers import Answer, ChoiceAnswer, NoulAnswer
from core.protocol.questions import Choice, Noul, Question

# Yes or no, a level, or an option.
Label: TypeAlias = bool | int | str
# Each Score in our rubrics has three levels.
RubricLabel: TypeAlias = (
    bool | Annotated[int, Meta(ge=0, le=2, description="a level from 0 to 2")] | str
)

# What a guard's case expects of the verdict. It is no question's id.
FLAGGED: Final = "flagged"
NO_ANSWER: Final = "no answer"

ABSTENTIONS: Final[Mapping[str, tuple[str, ...]]] = {
    "evidence_triage": ("insufficient",),
    "proof_contracts": ("needs_human_specification",),
    "skill_suggestion": ("none",),
    "incident_triage": ("unknown",),
    "voice_intent": ("unclear", "unsupported"),
    "browser_element_resolution": ("NO_MATCH_IN_CANDIDATES", "AMBIGUOUS", "NEEDS_VISUAL_EVIDENCE"),
}
# Their other options are each case's own ids, which make no class.
_SELECTING = ("skill_suggestion", "browser_element_resolution")
_LEVEL_CLASSES = {
    "prd_review": ("success not observable", "success vague", "success observable"),
    "context_ranking": ("no help", "some help", "direct help"),
}
_YES_NO_CLASSES = {"prd_review": ("failure unspecified", "failure specified")}


def labels_for(question: Question) -> tuple[Label, ...]:
    if isinstance(question, Noul):
        return (False, True)
    if isinstance(question, Choice):
        return tuple(question.criteria)
    return tuple(range(len(question.criteria)))


def same(one: Label | None, other: Label) -> bool:
    # To Python, level 1 equals yes.
    return type(one) is type(other) and one == other


def read(answer: Answer) -> tuple[Label, float]:
    """The label that an answer gives, and the probability that it puts on that label."""
    if isinstance(answer, NoulAnswer):
        return answer.is_yes, max(answer.noul, 1 - answer.noul)
    label = answer.choice if isinstance(answer, ChoiceAnswer) else answer.nearest_level
    return label, answer.probabilities.get(str(label), 0.0)


def class_of(capability: str, label: Label | None, expected: Label) -> str:
    if label is None:
        return NO_ANSWER
    if isinstance(label, bool):
        return _YES_NO_CLASSES.get(capability, ("not flagged", "flagged"))[label]
    if isinstance(label, int):
        return _LEVEL_CLASSES.get(capability, ("level 0", "level 1", "level 2"))[min(label, 2)]
    if capability in _SELECTING and label not in ABSTENTIONS[capability]:
        return "the right candidate" if label == expected else "a wrong candidate"
    return label
