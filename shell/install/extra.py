"""The `agents` extra, which our MCP server needs."""

from importlib.util import find_spec


def is_installed() -> bool:
    return find_spec("mcp") is not None
