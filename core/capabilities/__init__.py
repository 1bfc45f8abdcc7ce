"""The question capabilities. Each module holds one: its input, its rubric and its reading.

A rubric's wording holds no shell command or system path, which the provider's firewall refuses.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct
from returns.result import Result

from core.protocol.answers import Answers, Reading
from core.protocol.request import Prompt
from core.reasons import Refusal

Input = TypeVar("Input")


class Capability(Struct, Generic[Input], frozen=True):
    input_type: type[Input]
    prompt: Callable[[Input], Result[Prompt, Refusal]]
    read: Callable[[Input, Answers], Reading]
