"""Codex."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    title="Codex",
    abilities={
        "tool_call": Ability(
            "partly",
            "Denies, or asks the user. Input typed into a running command is not checked.",
        ),
        "reply": Ability("warns", "The final reply is shown before it is reviewed."),
        "tool_output": Ability(
            "partly",
            "Withholds shell and MCP output. Web search, MCP errors and a running command's "
            "output are not seen.",
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability("enforces", "Continues the turn, but not a subagent's."),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
)
