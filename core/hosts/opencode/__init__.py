"""OpenCode, which loads our plugin."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="opencode",
    title="OpenCode",
    abilities={
        "tool_call": Ability("enforces", "Denies, also where it would ask the user."),
        "reply": Ability(
            "partly", "Replaces the finished reply. The TUI streams the original first."
        ),
        "tool_output": Ability(
            "partly", "Withholds web, shell, read and MCP output. A tool's error is not seen."
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability(
            "partly", "Continues the turn in the TUI, but not a subagent's. Warns under `run`."
        ),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    tools={"bash": "shell", "apply_patch": "edit", "webfetch": "web", "websearch": "web"},
    also_called={"apply_patch": "write"},
    other_tools="execute glob grep lsp question skill task todowrite",
    # An event's `cwd` follows a command's `workdir`, which is the agent's to choose.
    project=lambda _, starting_folder: starting_folder,
    previews_replies=True,
    saved_output=r"/opencode/(?:tool-output\b(?:/[\w-]+)?|opencode[\w.-]*\.db\b)",
)
