"""Gemini CLI's transcripts: `tmp/PROJECT/chats/session-*.jsonl`, and subagents' in `SESSION/`."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.gemini.locations import in_folder
from core.hosts.gemini.transcript import Call, Part, text_in

_MARKS: Final = (b'"toolCalls"', b'"projectHash"', b"<session_context>")
# A session's folder is named only in what the model is first told.
_WORKSPACE: Final = r"(?s)<session_context>.*?Workspace Directories:\*\*\n +- ([^\n]+)"


class _Row(Struct, frozen=True, rename="camel"):
    session_id: str = ""
    directories: tuple[str, ...] = ()
    content: str | tuple[Part, ...] = ""
    tool_calls: tuple[Call, ...] = ()


def _read_calls(lines: Iterable[bytes], _path: str) -> Iterator[PastCall | Damaged]:
    session, project, seen = "", "", set[str]()
    for row in marked_rows(lines, _MARKS, _Row):
        if isinstance(row, Damaged):
            yield row
            continue
        session, project = session or row.session_id, project or _project_in(row)
        for call in row.tool_calls:
            if call.id not in seen:
                seen.add(call.id)
                yield PastCall(
                    id=call.id,
                    tool=call.name,
                    arguments=call.args,
                    cwd=project,
                    project=project,
                    session=session,
                    at=call.timestamp,
                    is_wrapper=True,
                )


def _project_in(row: _Row) -> str:
    named = re.match(_WORKSPACE, text_in(row.content))
    return named[1] if named else "".join(row.directories[:1])


ARCHIVE: Final = Archive(
    folders=lambda env: (in_folder(env, "tmp"),),
    keys=frozenset({"projectHash", "startTime", "lastUpdated"}),
    read_calls=_read_calls,
    has_session_header=True,
)
