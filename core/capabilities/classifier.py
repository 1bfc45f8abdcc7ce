"""A capability that sorts its input into one of a few fixed labels."""

from collections.abc import Mapping

from msgspec import Struct

from core.capabilities import Capability, Input
from core.protocol.answers import Answers, Reading, choice_of
from core.protocol.questions import Choice, rubric_of
from core.protocol.request import masked_prompt


class Option(Struct, frozen=True):
    """`meaning` is for Jev. `reading` is for the user, and is never sent."""

    meaning: str
    reading: Reading


def classifier(
    input_type: type[Input], question: str, instructions: str, options: Mapping[str, Option]
) -> Capability[Input]:
    criteria = {label: option.meaning for label, option in options.items()}
    rubric = rubric_of({question: Choice(instructions=instructions, criteria={**criteria})})

    def read(_: Input, answers: Answers) -> Reading:
        return options[choice_of(answers, question)].reading

    return Capability(input_type, lambda given: masked_prompt(given, rubric), read)
