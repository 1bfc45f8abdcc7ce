"""Whether a name in a guard's `tools` setting can select any tool of any host."""

from fnmatch import fnmatchcase
from typing import Final

from core.hosts import all_hosts
from core.parsing.printable import printable

_FAMILIES: Final = ("shell", "write", "edit", "read", "web", "mcp")


def fault_in(name: str) -> str | None:
    """A sentence for the user. A pattern passes unless it is a slip, since plug-ins add tools."""
    others = (tool for host in all_hosts().values() for tool in host.other_tools.split())
    known = [*_FAMILIES, *others]
    unknown = f"No host has a tool that `{printable(name[:128])}` selects."
    if meant := _meant_by(name, known):
        return f"{unknown} Did you mean `{meant}`?"
    if name.startswith("mcp__") or _is_pattern(name) or name in known:
        return None
    return (
        f"{unknown} Use {', '.join(_FAMILIES)}, or a host's own name for another tool. "
        "For a plug-in's tool, end its name with `*`."
    )


def _meant_by(name: str, known: list[str]) -> str | None:
    """The name that was probably meant, where `name` itself selects nothing."""
    from difflib import get_close_matches

    if name.startswith("mcp__"):
        return f"{name}__*" if name.count("__") == 1 and not _is_pattern(name) else None
    if any(fnmatchcase(each, name) for each in known):
        return None
    spellings: dict[str, str] = {}
    for host in all_hosts().values():
        spellings |= {**host.tools, **host.mistaken_tools}
    spellings |= {each: each for each in known}
    folded = {spelling.lower(): meant for spelling, meant in reversed(spellings.items())}
    close = [each for each in folded if fnmatchcase(each, name.lower())]
    if not close and not _is_pattern(name):
        close = get_close_matches(name.lower(), folded, 1, 0.75)
    return folded[close[0]] if close else None


def _is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")
