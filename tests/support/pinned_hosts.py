"""The real agent hosts that the end-to-end tests run, apart from any other copy.

python -m tests.support.pinned_hosts        # installs them into .cache/hosts, once
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".cache" / "hosts"
PINS = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@earendil-works/pi-coding-agent": "1.12.0",
    "@github/copilot": "1.0.102",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.4",
    "opencode-ai": "1.19.5",
}
# pi needs this one. Where the machine's is older, conda-forge's goes into _NODE_FOLDER.
_OLDEST_NODE = (22, 19)
_NODE_FOLDER = FOLDER.with_name("node")
_NO_NODE = "the agent hosts need Node.js {}.{} or later, or micromamba".format(*_OLDEST_NODE)


def executable(name):
    return FOLDER / "node_modules" / ".bin" / name


def search_path():
    """A PATH on which the hosts find their Node.js."""
    return os.pathsep.join([str(_NODE_FOLDER / "bin"), os.environ["PATH"]])


def _has_node():
    if not (node := shutil.which("node", path=search_path())):
        return False
    version = subprocess.check_output([node, "--version"], text=True)
    return tuple(map(int, version.lstrip("v").split(".")[:2])) >= _OLDEST_NODE


@cache
def why_unavailable():
    """A reason to skip, or None."""
    for package, version in PINS.items():
        manifest = FOLDER / "node_modules" / package / "package.json"
        if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != version:
            return f"{package} {version} is missing: run python -m {__spec__.name}"
    return None if _has_node() else _NO_NODE


def install():
    if why_unavailable() is None:
        return 0
    if not _has_node() and shutil.which("micromamba"):
        create = ["micromamba", "create", "-q", "-y", "-p", _NODE_FOLDER]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", "nodejs=22"])
    if not _has_node():
        return _NO_NODE
    FOLDER.mkdir(parents=True, exist_ok=True)
    options = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--prefix", FOLDER]
    packages = [f"{package}@{version}" for package, version in PINS.items()]
    environment = os.environ | {"PATH": search_path()}
    command = ["npm", "install", *options, *packages]
    return subprocess.run(command, cwd=FOLDER, env=environment).returncode


if __name__ == "__main__":
    sys.exit(install())
