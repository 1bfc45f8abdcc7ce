"""Claude Code's transcripts: `projects/PROJECT/SESSION.jsonl`, and `SESSION/subagents/`."""

import re
from collections.abc import Iterable, Iterator
from posixpath import dirname
from typing import Final

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.claude_code.locations import in_folder
from core.hosts.claude_code.transcript import MessageRow

_LONGEST_PATH: Final = 4096


class _DatedRow(MessageRow, frozen=True, rename="camel"):
    session_id: str = ""
    timestamp: str = ""


def _read_calls(lines: Iterable[bytes], path: str) -> Iterator[PastCall | Damaged]:
    project = ""
    for row in marked_rows(lines, (b'"tool_use"',), _DatedRow):
        if isinstance(row, Damaged):
            yield row
        elif not isinstance(row.message.content, str):
            cwd = row.cwd or project
            project = project or _project_of(cwd, path)
            yield from (
                PastCall(
                    id=block.id,
                    tool=block.name,
                    arguments=block.input,
                    cwd=cwd,
                    project=project,
                    session=row.session_id,
                    at=row.timestamp,
                )
                for block in row.message.content
                if block.type == "tool_use"
            )


def _project_of(first_cwd: str, path: str) -> str:
    """A subagent starts wherever its parent had got to, but is filed under the project's name."""
    names, folder = re.split(r"[/\\]", path), first_cwd[:_LONGEST_PATH]
    while folder != dirname(folder):
        if re.sub(r"[^A-Za-z0-9]", "-", folder) in names:
            return folder
        folder = dirname(folder)
    return first_cwd


ARCHIVE: Final = Archive(
    folders=lambda env: (in_folder(env, "projects"),),
    keys=frozenset({"sessionId", "parentUuid", "leafUuid", "message"}),
    read_calls=_read_calls,
)
