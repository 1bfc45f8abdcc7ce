"""Remembers the empty containers that `install` filled, such as `"hooks": {}`, and no other text.

Without a receipt `uninstall` removes them too, which means the same to the host. So nothing fails
for want of one.
"""

import hashlib
import os
from contextlib import suppress

import msgspec

from core import limits
from core.install.edits import FileChange, FileEdit
from core.install.json_text import EmptyContainers
from shell.storage import atomic, locations
from shell.storage.files import read_regular


def recall(path: str) -> EmptyContainers:
    try:
        data = read_regular(_receipt(path), limits.SETTINGS_BYTES).data
        return msgspec.json.decode(data, type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}


def update(edit: FileEdit, change: FileChange) -> None:
    with suppress(OSError):
        if not edit.content:
            os.unlink(_receipt(change.path))
        elif change.empties and change.before != change.after:
            kept = {**recall(change.path), **change.empties}
            atomic.replace_file(_receipt(change.path), msgspec.json.encode(kept))


def _receipt(path: str) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    return os.path.join(locations.state_folder(), f"install-v1-{digest}.json")
