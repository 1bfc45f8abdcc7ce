"""pi, which loads our plugin as an extension."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="pi",
    title="pi",
    abilities={
        "tool_call": Ability("enforces", "Denies, or asks the user."),
        "reply": Ability(
            "partly",
            "Replaces the finished reply. The TUI and `--mode json` stream the original first.",
        ),
        "tool_output": Ability("enforces", "Withholds any tool's output, a failed call's too."),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability("enforces", "Continues the turn."),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    tools={"bash": "shell", "powershell": "shell"},
    other_tools="codemode find grep ls tool_search",
    previews_replies=True,
    saved_output=r"\bpi-(?:bash|powershell|codemode|mcp)-[\w*]*|\.pi/agent/sessions\b",
)
