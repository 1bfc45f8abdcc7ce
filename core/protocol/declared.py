"""Questions declared as a class. A wrong declaration is a `TypeError` where the class is made."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any, ClassVar, NoReturn, TypeVar, dataclass_transform, get_origin

from core import limits
from core.protocol.answers import Answers
from core.protocol.declared_fields import Asks, DeclaredField, declare, with_labels
from core.protocol.questions import Wording
from core.reasons import recover

Q = TypeVar("Q", bound="Questions")


def question(instructions: Wording, *, criteria: Mapping[Any, Wording] | None = None) -> Any:
    """What a field of a `Questions` class asks.

    Args:
        instructions: The whole question. Jev makes nothing of the field's name.
        criteria: What any of the options or levels mean, or `True` and `False` for a yes/no.
    """
    return Asks(instructions, {} if criteria is None else criteria)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(question,))
class Questions:
    """Subclass it with a field for each question. An instance is a frozen dataclass of the answers.

    class Triage(shell.Questions):
        team: shell.Choice[Team] = shell.question("Which team should handle this?")
        urgent: shell.YesNo = shell.question("Is the customer unable to work?")
    """

    __declared__: ClassVar[Mapping[str, DeclaredField]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        hints = _hints(cls, _declaring_frame(inspect.currentframe()))
        own = {name: _take(cls, name, hint) for name, hint in hints.items() if _is_field(hint)}
        _check_none_left(cls)
        inherited = {
            name: field
            for base in reversed(cls.__mro__)
            for name, field in vars(base).get("__declared__", {}).items()
        }
        cls.__declared__ = inherited | own
        if (count := len(cls.__declared__)) > limits.QUESTIONS:
            over = f"over the limit of {limits.QUESTIONS}"
            raise TypeError(f"{cls.__name__} has {count} questions, {over}.")
        # Resolved, so that whatever reads them later needs none of the names that were local here.
        cls.__annotations__ = hints
        dataclass(frozen=True, kw_only=True)(cls)


def questions_of(declared: type[Q]) -> dict[str, Any]:
    """The `questions` of `judge` that the class stands for."""
    if not (isinstance(declared, type) and issubclass(declared, Questions)):
        raise TypeError("The questions must be a subclass of shell.Questions: the class itself.")
    if not declared.__declared__:
        raise TypeError(f"{declared.__name__} declares no question.")
    return {name: field.question for name, field in declared.__declared__.items()}


def answers_as(declared: type[Q], answers: Answers) -> Q:
    """`answers` are validated ones to `questions_of(declared)`."""
    fields = declared.__declared__
    return declared(**{name: field.read(answers[name]) for name, field in fields.items()})


def as_json(answers: Questions) -> dict[str, Any]:
    return {name: with_labels(getattr(answers, name)) for name in answers.__declared__}


def _declaring_frame(frame: FrameType | None) -> FrameType:
    """The frame of the class statement, past any other base's or metaclass's part in making it."""
    while frame and frame.f_code.co_name in ("__init_subclass__", "__new__"):
        frame = frame.f_back
    assert frame
    return frame


def _hints(cls: type, frame: FrameType) -> dict[str, Any]:
    """The class's own annotations, with any that is text read as the class statement would."""
    defined = {name: value for name, value in vars(cls).items() if not isinstance(value, Asks)}
    scope, hints = {**frame.f_locals, **defined}, {}
    for name, hint in inspect.get_annotations(cls).items():
        try:
            hints[name] = eval(hint, frame.f_globals, scope) if isinstance(hint, str) else hint
        except NameError as error:
            _reject(cls, name, f"uses `{error.name}`, which must be defined before the class is")
        except (AttributeError, SyntaxError, TypeError) as error:
            _reject(cls, name, f"has a type that cannot be read ({error})")
    return hints


def _is_field(hint: object) -> bool:
    return (get_origin(hint) or hint) is not ClassVar


def _check_none_left(cls: type) -> None:
    """A question that no field took would never be asked."""
    for base in cls.__mro__:
        why = (
            "has no type. Give it shell.YesNo, Choice[...] or Score[...]"
            if base is cls
            else "is in a class that does not derive from shell.Questions"
        )
        for name, value in vars(base).items():
            if isinstance(value, Asks):
                _reject(base, name, why)


def _take(cls: type, name: str, hint: object) -> DeclaredField:
    """Left on the class, a question would be the dataclass's default for its own answer."""
    field = recover(declare(hint, vars(cls).get(name)), lambda why: _reject(cls, name, why))
    delattr(cls, name)
    return field


def _reject(cls: type, name: str, why: str) -> NoReturn:
    raise TypeError(f"{cls.__name__}.{name} {why}.") from None
