"""Remembers the empty containers that `install` filled, such as `"hooks": {}`, and no other text.

Without a receipt `uninstall` removes them too, which means the same to the host. So nothing fails
for want of one.
"""

import hashlib
import os
from contextlib import suppress

import msgspec

from core import limits
from core.install.json_text import Blanks
from shell.storage import atomic, locations
from shell.storage.files import read_regular


def recall(path: str) -> Blanks:
    try:
        data = read_regular(_receipt(path), limits.SETTINGS_BYTES).data
        return msgspec.json.decode(data, type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}


def keep(path: str, blanks: Blanks) -> None:
    if blanks:
        with suppress(OSError):
            atomic.replace_file(_receipt(path), msgspec.json.encode({**recall(path), **blanks}))


def forget(path: str) -> None:
    with suppress(OSError):
        os.unlink(_receipt(path))


def _receipt(path: str) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    return os.path.join(locations.state_folder(), f"install-v1-{digest}.json")
