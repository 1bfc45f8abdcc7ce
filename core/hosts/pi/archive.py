"""pi's transcripts: `sessions/PROJECT/TIME_SESSION.jsonl`, whose first line names the project."""

from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.pi.locations import named_folder, own_folder
from core.hosts.pi.messages import Message
from core.hosts.plugins.dialect import plain_id
from core.install.locations import Environment


class _Row(Struct, frozen=True):
    type: str
    id: str = ""
    timestamp: str = ""
    cwd: str = ""
    message: Message = Message("")


def _read_calls(lines: Iterable[bytes], _path: str) -> Iterator[PastCall | Damaged]:
    header = _Row("session")
    for row in marked_rows(lines, (b'"session"', b'"toolCall"', b'"nestedCalls"'), _Row):
        if isinstance(row, Damaged):
            yield row
        elif row.type == "session":
            header = row
        else:
            yield from (
                PastCall(
                    id=plain_id(call.id),
                    tool=call.name,
                    arguments=call.arguments,
                    cwd=header.cwd,
                    project=header.cwd,
                    session=header.id,
                    at=row.timestamp,
                )
                for calls in (row.message.blocks("toolCall"), row.message.nested_calls.calls)
                for call in calls
            )


def _folders(env: Environment) -> tuple[str, ...]:
    named = named_folder(env, "PI_CODING_AGENT_SESSION_DIR")
    return (named or env.path(own_folder(env), "sessions"),)


ARCHIVE: Final = Archive(folders=_folders, keys=frozenset({"version"}), read_calls=_read_calls)
