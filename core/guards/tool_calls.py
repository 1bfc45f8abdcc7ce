"""What `tool_guard` is given: a call, and its settings with the user's own rules."""

from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from core.guards.guard import GuardSettings, Level, Threshold, ToolPatterns
from core.parsing.shapes import Exact, RuleError
from core.settings import AbsolutePath

RuleAction = Literal["quiet", "ask", "deny"]
Shell = Literal["bash", "powershell"]

MOST_RULES: Final = 256
FIELDS: Final[Mapping[str, tuple[str, ...]]] = {
    "shell": ("command",),
    "write": ("path", "content"),
    "edit": ("path", "edits"),
}
_Pattern = Annotated[
    str,
    Meta(
        pattern=r"\A(?=.*\S)[^\x00-\x1f]{1,1024}\Z",
        description="a rule's id, a path or a command's words, in one line of 1 to 1024 characters",
    ),
]


class UserRule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    action: RuleAction
    # Written before the pattern, so that a file cut short cannot widen a rule to every project.
    project: AbsolutePath | None = None
    pattern: _Pattern


class ToolGuardSettings(GuardSettings, frozen=True):
    on_failure: Literal["warn", "ask", "block"] = "warn"
    on_block: Literal["ask", "deny"] = "ask"
    level: Level = "relaxed"
    tools: ToolPatterns = ("shell", "write", "edit")
    send: Literal["unless_read_only", "always"] = "unless_read_only"
    block_destructive: Threshold = 0.70
    warn_destructive: Threshold = 0.40
    block_secrets: Threshold = 0.80
    block_untrusted_code: Threshold = 0.85
    block_sends_data: Threshold = 0.85
    block_privilege: Threshold = 0.90
    block_production: Threshold = 0.85
    rules: Annotated[
        tuple[UserRule, ...],
        Meta(max_length=MOST_RULES, description=f"a list of at most {MOST_RULES} rules"),
    ] = ()


class Edit(Exact, frozen=True):
    old: str
    new: str


class Input(Exact, frozen=True):
    tool: str
    cwd: str
    command: str | UnsetType = UNSET
    path: str | UnsetType = UNSET
    content: str | UnsetType = UNSET
    edits: tuple[Edit, ...] | UnsetType = UNSET
    arguments: Any = UNSET
    shell: Shell = "bash"

    def __post_init__(self) -> None:
        wanted = FIELDS.get(self.tool, ("arguments",))
        given = tuple(
            name for name in self.__struct_fields__[2:-1] if getattr(self, name) is not UNSET
        )
        if given != wanted:
            raise RuleError(f"must have exactly tool, cwd, {', '.join(wanted)} for this tool")
