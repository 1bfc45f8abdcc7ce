"""The guards: answers and settings in, a verdict out. No verdict grants anything."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from core.settings import JevSettings

Trigger = Literal["tool_call", "added_text", "tool_output", "reply", "turn_end"]
"""The moment at which a guard runs, which also fixes the shape of its input."""

_TRIGGERS: dict[str, Trigger] = {
    "tool_guard": "tool_call",
    "prose_check": "added_text",
    "injection_screen": "tool_output",
    "reply_review": "reply",
    "completion_check": "turn_end",
}


def trigger_of(guard: str) -> Trigger:
    return _TRIGGERS[guard]


def selects(guard: str, tool: str, jev: "JevSettings") -> bool:
    """Whether the guard looks at this tool, which goes by the guards' own name for it."""
    from core.guards.injection_screen import is_screened
    from core.guards.tools import is_selected

    if guard == "injection_screen":
        return is_screened(tool, jev.injection_screen)
    return guard != "tool_guard" or is_selected(tool, jev.tool_guard.tools)
