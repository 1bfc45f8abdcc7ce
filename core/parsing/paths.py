"""Paths as text, with forward slashes. Nothing here looks at a disk."""


def as_bash(path: str) -> str:
    """`C:\\x` as bash spells it on Windows: `/c/x`."""
    if path[1:3] not in (":/", ":\\"):
        return path
    return f"/{path[0].lower()}{path[2:]}".replace("\\", "/")


def from_home(path: str, home: str) -> str:
    return home + path[1:] if path == "~" or path.startswith("~/") else path


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
