"""What a guard declares, and the parts that its settings are made of.

A guard's file is imported to validate its settings, even while Jev is off. So neither it nor this
module imports masking, which comes with the `PromptBuilder` that `prepare` is given.
"""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Final, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from core import limits
from core.catalog import Summary
from core.guards import Trigger
from core.guards.findings import Action, Finding, Prepared
from core.protocol.answers import Answers
from core.protocol.questions import Rubric
from core.reasons import Reason

if TYPE_CHECKING:
    from core.guards.parts import PromptBuilder

Level = Literal["permissive", "relaxed", "balanced", "cautious", "strict"]
Threshold = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
RequestBytes = Annotated[
    int, Meta(ge=4 * limits.KIB, le=limits.REQUEST_BYTES, description="4096 to 32768 bytes")
]
# A host's own name for one of these tools would match nothing, and so switch the guard off.
_ToolPattern = Annotated[
    str,
    Meta(
        min_length=1,
        max_length=128,
        pattern=r"\A(?!(?:[Bb]ash|PowerShell|Write|Edit|Read|WebFetch|WebSearch|apply_patch)\Z)",
        description="shell, write, edit, read, web, mcp, or another tool's name or pattern of 1 "
        "to 128 characters. Bash is shell here, and WebFetch is web",
    ),
]
ToolPatterns = Annotated[
    tuple[_ToolPattern, ...],
    Meta(max_length=64, description="a list of at most 64 tool names or patterns"),
]
LEVEL_HELP: Final = "How little it takes for the guard to act. The levels are not calibrated."
_TOOL_FAMILIES = {"mcp": "mcp__*"}


class GuardSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[jev.<guard>]` table. Each guard adds `on_failure`, with the values that it takes."""

    enforce: bool = True
    show: Literal["flagged", "all"] = "flagged"


Input = TypeVar("Input")
Table = TypeVar("Table", bound=GuardSettings)


class Guard(Summary, Generic[Input, Table], frozen=True, kw_only=True):
    trigger: Trigger
    # Leaves half a second of a guard's four for start-up and the verdict.
    longest_seconds: float = 3.5
    # Whether the panel's main switch turns it on, when nothing has been chosen yet.
    recommended: bool = False

    settings_type: type[Table]
    # The settings that the panel shows, in order, besides `enforce`, `show` and `tools`.
    help: Mapping[str, str]
    # The settings that turn answers into a stop. Qualification records them, and tries others.
    thresholds: tuple[str, ...]
    selects: Callable[[str, Table], bool] = lambda _tool, _settings: True

    input_type: type[Input]
    # Every set of questions that the guard may ask.
    rubrics: tuple[Rubric, ...]
    # The questions that `judge` can do without, since older qualification records lack them.
    optional_answers: tuple[str, ...] = ()
    prepare: "Callable[[Input, Table, PromptBuilder], Prepared]"
    # The last argument is how often the guard has already stopped this in the current turn.
    judge: Callable[[Answers, Table, int], Finding]

    # The action and the sentence for each value of `on_failure`.
    on_failure: Mapping[str, tuple[Action, str]]
    # The least `on_failure` for a failure that the content itself caused.
    on_content_failure: str = "warn"
    # Failures that are themselves what the guard looks for.
    always_blocks: tuple[Reason, ...] = ()
    # What the agent can do next, by action.
    next_steps: Mapping[Action, str] = {}


def is_selected(tool: str, patterns: Iterable[str]) -> bool:
    """Whether a `tools` setting selects the tool."""
    return any(
        tool == each or fnmatchcase(tool, _TOOL_FAMILIES.get(each, each)) for each in patterns
    )
