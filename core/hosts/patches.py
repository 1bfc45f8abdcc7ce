"""The format of `apply_patch`. Every line is accounted for, or the patch is refused."""

import re
from itertools import chain
from typing import Final

from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.hosts.calls import Edit, Replacement, Write
from core.reasons import Refusal

MOST_FILES: Final = 256

_HEADER: Final = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
# Quoted, so that the shell expands nothing in it.
_HERE_DOCUMENT: Final = re.compile(r"apply_patch *<< *(['\"])(\w+)\1 *")
_MOVE: Final = "*** Move to: "
_UNREADABLE: Final = Refusal("invalid_input", "The patch is not in the format of `apply_patch`.")
_TOO_MANY: Final = Refusal("input_too_large", f"The patch is over the limit of {MOST_FILES} files.")
_TOO_LONG: Final = Refusal(
    "input_too_large", f"The patch is over the limit of {limits.size_name(limits.TOOL_CALL_BYTES)}."
)
_DELETED: Final = Replacement("(the whole file, which is deleted)", "")
_MOVED_AWAY: Final = Replacement("(the whole file, which is moved to another path)", "")
_MOVED_HERE: Final = Replacement("(any file here, which is overwritten by a moved one)", "")


class _Section(Struct, frozen=True):
    verb: str
    path: str
    lines: list[str]


def in_command(command: str) -> tuple[Write | Edit, ...]:
    """The changes of a command that is one `apply_patch` here-document and nothing else."""
    first, _, rest = command.strip(" \n").partition("\n")
    patch, _, last = rest.rpartition("\n")
    opening = _HERE_DOCUMENT.fullmatch(first)
    # After an earlier end, the shell would run the lines that follow.
    if not opening or last != opening[2] or f"\n{last}\n" in f"\n{patch}\n":
        return ()
    return parse(patch).value_or(())


def parse(patch: str) -> Result[tuple[Write | Edit, ...], Refusal]:
    """One change for each path that the patch touches, in its order."""
    if len(patch) > limits.TOOL_CALL_BYTES:
        return Failure(_TOO_LONG)
    lines = [line.removesuffix("\r") for line in patch.strip().split("\n")]
    # Codex also takes a patch inside its here-document.
    if lines[0].startswith("<<"):
        lines = lines[1:-1]
    if [line.strip() for line in lines[:1] + lines[-1:]] != ["*** Begin Patch", "*** End Patch"]:
        return Failure(_UNREADABLE)

    sections: list[_Section] = []
    for line in lines[1:-1]:
        # A header may be indented, except in an update, where that makes it a line of context.
        in_update = bool(sections) and sections[-1].verb == "Update"
        if header := _HEADER.fullmatch(line.rstrip() if in_update else line.strip()):
            if len(sections) == MOST_FILES:
                return Failure(_TOO_MANY)
            sections.append(_Section(header[1], header[2], []))
        elif sections:
            sections[-1].lines.append(line)
        elif line.strip() and not line.startswith("*** Environment ID: "):
            return Failure(_UNREADABLE)

    changes = [*map(_changes, sections)]
    return Success(tuple(chain(*changes))) if all(changes) else Failure(_UNREADABLE)


def _changes(section: _Section) -> list[Write | Edit]:
    """Empty if a line has no meaning."""
    path, lines = section.path, section.lines
    if section.verb == "Delete":
        return [] if "".join(lines).strip() else [Edit(path, (_DELETED,))]
    if section.verb == "Add":
        if any(line.strip() and not line.startswith("+") for line in lines):
            return []
        return [Write(path, "".join(f"{line[1:]}\n" for line in lines))]

    moved = bool(lines) and lines[0].startswith(_MOVE)
    hunks = _hunks(lines[1:] if moved else lines)
    if hunks is None:
        return []
    if not moved:
        return [Edit(path, hunks)]
    target = lines[0].removeprefix(_MOVE).strip()
    return [Edit(path, (_MOVED_AWAY,)), Edit(target, (_MOVED_HERE, *hunks), moved_from=path)]


def _hunks(lines: list[str]) -> tuple[Replacement, ...] | None:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@") or line.rstrip() == "*** End of File":
            hunks.append([])
        elif line[:1] in ("", " ", "+", "-"):
            hunks[-1].append(line)
        else:
            return None
    return tuple(Replacement(_side(hunk, "+"), _side(hunk, "-")) for hunk in hunks if hunk)


def _side(hunk: list[str], without: str) -> str:
    return "\n".join(line[1:] for line in hunk if not line.startswith(without))
