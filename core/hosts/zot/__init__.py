"""zot, which has no hooks. It keeps an extension running, and speaks to it in frames."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="zot",
    title="zot",
    abilities={
        "tool_call": Ability("enforces", "Denies. Where it would ask, `/jev allow` lifts that."),
        "reply": Ability(
            "partly", "Replaces the reply under `-p`. The TUI and `--json` show the original."
        ),
        "tool_output": Ability(
            "partly", "Withholds output only on a zot that has `request_transform`."
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability(
            "partly", "Continues the turn only in the TUI of a zot that reports tool results."
        ),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    tools={"bash": "shell", "powershell": "shell"},
    other_tools="codemode glob skill",
    previews_replies=True,
    saved_output=r"\bzot-(?:bash|powershell)-\w*|/zot/sessions\b",
)
