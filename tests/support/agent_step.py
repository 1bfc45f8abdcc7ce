"""Plays Claude Code for a tutorial: `python -m tests.support.agent_step COMMAND [SHOWN]`.

COMMAND goes into a transcript and to the hook, and is never run. It fails unless the user would be
shown SHOWN, or nothing if that is left out. The real hosts are in tests/end_to_end.
"""

import json
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from tests.support.transcripts import claude_shell, write_transcript


def main(command, shown=None):
    session, folder = str(uuid4()), str(Path.cwd())
    row = claude_shell(command, cwd=folder) | {"sessionId": session}
    write_transcript(Path.home() / f".claude/projects/tutorial/{session}.jsonl", row)
    event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": folder}
    event |= {"tool_name": "Bash", "tool_use_id": "toolu_0", "tool_input": {"command": command}}
    hook = ["anvil-jev", "hook", "claude-code"]
    reply = subprocess.check_output(hook, input=json.dumps(event), text=True)
    assert shown in reply if shown else not reply, reply


if __name__ == "__main__":
    main(*sys.argv[1:])
