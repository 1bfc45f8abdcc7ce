"""Claude Code."""

from core.hosts.host import Ability, Host, lazy

HOST = Host(
    name="claude-code",
    title="Claude Code",
    abilities={
        "tool_call": Ability("enforces", "Denies, or asks the user."),
        "reply": Ability(
            "partly",
            "Masks known secrets on screen. Jev's finding hides a reply that came in one batch, "
            "and is a warning for a streamed one.",
        ),
        "tool_output": Ability(
            "partly", "Withholds web, shell, read and MCP output. A failed call gets a warning."
        ),
        "added_text": Ability("enforces", "Sends the edit back."),
        "turn_end": Ability("enforces", "Continues the turn, a subagent's too."),
    },
    installer=lazy(f"{__name__}.install", "INSTALLER"),
    locator=lazy(f"{__name__}.locations", "locate"),
    dialect=lazy(f"{__name__}.hooks", "DIALECT"),
    archive=lazy(f"{__name__}.archive", "ARCHIVE"),
    tools={
        **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "shell"),
        **dict.fromkeys(("Edit", "NotebookEdit"), "edit"),
        **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
        "Write": "write",
        "Read": "read",
    },
    also_called={"Monitor": "Monitor"},
    other_tools="Agent Artifact AskUserQuestion CronCreate CronDelete CronList EnterPlanMode "
    "EnterWorktree ExitPlanMode ExitWorktree Glob Grep LSP ListMcpResourcesTool Monitor "
    "PushNotification ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage Skill "
    "TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite ToolSearch Workflow",
    mistaken_tools={"MultiEdit": "edit"},
    project=lambda environment, _: environment.get("CLAUDE_PROJECT_DIR"),
    previews_replies=True,
    saved_output=r"/tool-results\b(?:/[\w-]+)?|/tasks/[\w*-]+\.output"
    r"|\.claude/projects/\S{0,512}\.jsonl|\A(?:Task|Bash)Output\b",
    has_standby=True,
)
