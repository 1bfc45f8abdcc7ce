"""What a command returns. It prints nothing itself, so `--json` is always exactly one line."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Final, Literal, TypeAlias

from msgspec import Struct
from returns.result import Result

from core.reasons import Reason, Refusal

if TYPE_CHECKING:
    from shell.cli.screen import Screen

Code = Literal[
    "invalid_input",
    "invalid_config",
    "invalid_capability",
    "api_permission_required",
    "config_write_failed",
]

EXIT_PROBLEM: Final = 1
# The command worked, and its answer is no.
EXIT_FLAGGED: Final = 3
EXIT_INTERRUPTED: Final = 130

_CODES: Mapping[Reason, Code] = {
    "invalid_configuration": "invalid_config",
    "unsupported_capability": "invalid_capability",
    "api_permission_required": "api_permission_required",
}


class Report(Struct, frozen=True):
    """`data` is for `--json`, and `show` draws the same for a person."""

    data: Mapping[str, object]
    show: Callable[["Screen"], object]
    exit_code: int = 0


class Problem(Struct, frozen=True):
    code: Code
    message: str


Outcome: TypeAlias = Report | Problem | int
"""An int is the exit code of a command that speaks a protocol of its own."""

Reported: TypeAlias = Result[Report, Problem]
"""What a command returns when it is a chain of steps."""


def problem_for(refusal: Refusal, capability: str | None = None) -> Problem:
    from core.results.notices import hint

    return Problem(_CODES.get(refusal.reason, "invalid_input"), hint(refusal, capability))


def input_problem(refusal: Refusal) -> Problem:
    return Problem("invalid_input", refusal.detail)
