"""Gemini CLI."""

import re

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="gemini",
    title="Gemini CLI",
    abilities={
        "tool_call": Ability("enforces", "Denies, also where it would ask the user."),
        "reply": Ability("warns", "The reply is shown before it is reviewed."),
        "tool_output": Ability(
            "partly",
            "Withholds web, shell, read and MCP output. A background command's is not screened.",
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability("enforces", "Continues the turn, but not a subagent's."),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    tools={
        **dict.fromkeys(("web_fetch", "google_web_search"), "web"),
        "run_shell_command": "shell",
        "read_file": "read",
        "write_file": "write",
        "replace": "edit",
    },
    mcp_name=lambda own_name: re.sub(r"\Amcp_([^_]+)_", r"mcp__\1__", own_name),
    other_tools="activate_skill ask_user enter_plan_mode exit_plan_mode glob grep_search "
    "invoke_agent list_directory list_mcp_resources read_background_output read_mcp_resource "
    "write_todos",
    # An event's `cwd` follows a command's `dir_path`, which is the agent's to choose.
    project=lambda environment, _: environment.get("GEMINI_PROJECT_DIR"),
    saved_output=r"/tool-outputs\b(?:/[\w-]+){0,2}|\.gemini/tmp/background-processes\b"
    r"|\.gemini/tmp/[^/\s]{1,255}/chats\b|\Aread_background_output\b",
    names_turns=False,
)
