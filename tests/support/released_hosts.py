"""The hosts' files from before and after 0.1.0's `install`, run for each host at 545a65d.

Only the paths differ from what it wrote: the home folder's, the interpreter's, and the digest of a
path in each receipt's name.
"""

import hashlib
import sys
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "data" / "released-0.1.0" / "hosts"
_HOME, _PYTHON = "/home/user", "/opt/anvil-jev/bin/python"


def _texts(stage):
    files = (path for path in (_FOLDER / stage).rglob("*") if path.is_file())
    return {path.relative_to(_FOLDER / stage).as_posix(): path.read_text() for path in files}


def before():
    return _texts("before")


def unpack(home):
    def digest(folder, name):
        return hashlib.sha256(f"{folder}/{name}".encode()).hexdigest()[:16]

    for name, text in _texts("installed").items():
        for edited in before():
            name = name.replace(digest(_HOME, edited), digest(home.resolve(), edited))
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text.replace(_HOME, str(home)).replace(_PYTHON, sys.executable))
