"""The key that `login` stores. Each settings file has its own, so no login replaces another's."""

import hashlib
import os

from returns.result import Failure, Result, Success

from core.gate.key import ApiKey
from core.reasons import Refusal
from shell.settings import config_editor, config_file
from shell.settings.config_editor import Edited, WriteFailure
from shell.storage import atomic, locations

_SETTING = "api_key_file"


def path_for(settings_path: str) -> str:
    """Not beside the settings, whose folder people commit with their dotfiles."""
    real = os.path.realpath(settings_path)
    is_usual = real == os.path.realpath(locations.default_config_file())
    suffix = "" if is_usual else f"-{hashlib.sha256(os.fsencode(real)).hexdigest()[:16]}"
    return os.path.join(locations.state_folder(), f"api-key{suffix}")


def named_in(settings_path: str) -> str | None:
    named = config_file.load_leniently(settings_path).jev.api_key_file
    return named and os.path.expanduser(named)


def store(settings_path: str, key: ApiKey) -> Edited:
    """An earlier key stays unless the settings can be changed too."""
    path = path_for(settings_path)
    try:
        # Staged for a name that no file has, so that it takes on no earlier file's mode.
        with atomic.staging(f"{path}.new", f"{key.reveal()}\n".encode()) as staged:
            pointed = config_editor.assign(settings_path, _SETTING, path)
            return pointed.map(lambda _: os.replace(staged, path))
    except OSError as error:
        return Failure(WriteFailure(f"The key was not stored in {path}: {error.strerror}."))


def remove(settings_path: str) -> Result[bool, Refusal | WriteFailure]:
    """Whether there was one. A key file of the user's own stays, and stays named."""
    path = path_for(settings_path)
    was_stored = os.path.lexists(path)
    try:
        if was_stored:
            os.unlink(path)
    except OSError as error:
        return Failure(WriteFailure(f"{path} cannot be removed: {error.strerror}."))
    if named_in(settings_path) != path:
        return Success(was_stored)
    return config_editor.assign(settings_path, _SETTING, "").map(lambda _: was_stored)
