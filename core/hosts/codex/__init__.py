"""Codex."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="codex",
    title="Codex",
    abilities={
        "tool_call": Ability(
            "partly",
            "Denies, or with the server asks the user. Input typed into a running command is not "
            "checked.",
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
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    # Code mode's nested calls come with the same names.
    tools={"Bash": "shell", "apply_patch": "edit"},
    also_called={"apply_patch": "write"},
    other_tools="close_agent list_mcp_resources read_mcp_resource request_user_input send_input "
    "spawn_agent update_plan view_image wait_agent",
    mistaken_tools={"exec_command": "shell"},
    # An event's `cwd` follows each call's working directory, which is the agent's to choose.
    project=lambda _, starting_folder: starting_folder,
    unwatched_input=True,
    saved_output=r"\.codex/sessions\b",
)
