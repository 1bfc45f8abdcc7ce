"""GitHub Copilot CLI. Its hooks give the commonest tools Claude Code's names."""

from collections.abc import Mapping

from core.hosts.host import Ability, Host, lazy


def _printed(reply: Mapping[str, object]) -> list[object]:
    """It ignores `systemMessage`, but shows a line of progress that comes before the reply."""
    rest = dict(reply)
    message = rest.pop("systemMessage", None)
    return [{"type": "progress", "message": message}, rest] if message else [rest]


HOST = Host(
    name="copilot",
    title="Copilot CLI",
    abilities={
        "tool_call": Ability("enforces", "Denies, also where it would ask the user."),
        "reply": Ability("warns", "The final reply is shown before it is reviewed."),
        "tool_output": Ability(
            "partly",
            "Withholds shell, read and MCP output. A failed call gets a warning. A background "
            "command's output is not screened, and the web tools are untested.",
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability("enforces", "Continues the turn, a subagent's too."),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    tools={
        **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
        "Bash": "shell",
        "Write": "write",
        "Edit": "edit",
        "Read": "read",
    },
    # An MCP tool is `SERVER-TOOL`. None of its own has a hyphen, and either part may.
    mcp_name=lambda own_name: f"mcp__{own_name}" if "-" in own_name else own_name,
    also_called={"Edit": "write"},
    other_tools="Agent Glob Grep read_agent read_bash skill sql stop_bash write_agent",
    mistaken_tools={"create": "write", "view": "read"},
    project=lambda environment, _: environment.get("COPILOT_PROJECT_DIR"),
    saved_output=r"-copilot-tool-output-[\w-]*|/session-state/[^/\s]{1,64}/events\.jsonl"
    r"|\Aread_(?:bash|powershell)\b",
    names_turns=False,
    printed=_printed,
)
