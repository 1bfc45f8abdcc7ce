"""The `agents` extra, which our MCP server needs, and how to add it to this copy of anvil-jev."""

import json
import os
import shlex
import sys
from importlib.util import find_spec

_REQUIREMENT = "anvil-jev[agents]"


def is_installed() -> bool:
    # Anvil pins an older `mcp`, which does not bring the second package.
    return bool(find_spec("mcp") and find_spec("mcp_types"))


def command(prefix: str = sys.prefix) -> str:
    """For the user to paste. It is for the tool that made the environment in `prefix`."""
    if os.path.exists(os.path.join(prefix, "uv-receipt.toml")):
        words = ["uv", "tool", "install", _from_the_same_source()]
    elif os.path.exists(os.path.join(prefix, "pipx_metadata.json")):
        words = ["pipx", "install", "--force", _from_the_same_source()]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", _REQUIREMENT]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, _REQUIREMENT]
    return shlex.join(words)


def _from_the_same_source() -> str:
    """A copy from a folder, a wheel or a repository must not be swapped for one from an index."""
    from importlib.metadata import distribution

    match json.loads(distribution("anvil-jev").read_text("direct_url.json") or "{}"):
        case {"url": url, "vcs_info": {"vcs": system, "commit_id": commit}}:
            return f"{_REQUIREMENT} @ {system}+{url}@{commit}"
        case {"url": url}:
            return f"{_REQUIREMENT} @ {url}"
    return _REQUIREMENT
