"""Copilot CLI's transcripts: `session-state/SESSION/events.jsonl`."""

from collections.abc import Iterable, Iterator
from typing import Final

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.copilot.locations import in_folder
from core.hosts.copilot.transcript import Row

_CALL: Final = "tool.execution_start"
_MOVES: Final = ("session.start", "session.resume", "session.context_changed")
_MARKS: Final = tuple(f'"{kind}"'.encode() for kind in (_CALL, *_MOVES))


def _read_calls(lines: Iterable[bytes], _path: str) -> Iterator[PastCall | Damaged]:
    session = cwd = project = ""
    for row in marked_rows(lines, _MARKS, Row):
        if isinstance(row, Damaged):
            yield row
        elif row.type in _MOVES:
            place = row.data.context
            session, cwd = session or row.data.session_id, place.cwd or row.data.cwd or cwd
            project = place.git_root or row.data.git_root or cwd
        elif row.type == _CALL:
            yield PastCall(
                id=row.data.tool_call_id,
                tool=row.data.tool,
                arguments=row.data.arguments,
                cwd=cwd,
                project=project,
                session=session,
                at=row.timestamp,
                is_wrapper=True,
            )


ARCHIVE: Final = Archive(
    folders=lambda env: (in_folder(env, "session-state"),),
    keys=frozenset({"data", "parentId"}),
    read_calls=_read_calls,
)
