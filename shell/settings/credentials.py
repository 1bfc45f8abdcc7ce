"""Reads the one key that the settings name. No other place is searched."""

import os

from returns.result import Failure, Result

from core import limits
from core.gate.key import ApiKey, parse_key
from core.gate.policy import KeyPermission
from core.reasons import Refusal
from shell.storage.files import is_open_to_others, read_regular


def read_key(permission: KeyPermission) -> Result[ApiKey, Refusal]:
    jev = permission.settings.jev
    if jev.api_key_file is None:
        return parse_key(os.environ.get(jev.api_key_env, ""), f"the variable {jev.api_key_env}")
    try:
        contents = read_regular(os.path.expanduser(jev.api_key_file), limits.KEY_BYTES)
    except FileNotFoundError:
        return Failure(Refusal("missing_credentials", "The api_key_file does not exist."))
    except OSError as error:
        detail = f"The api_key_file cannot be read: {error.strerror}."
        return Failure(Refusal("invalid_credentials", detail))
    if is_open_to_others(contents.status):
        detail = "Other users have access to the api_key_file. Run `chmod 600` on it."
        return Failure(Refusal("invalid_credentials", detail))
    return parse_key(contents.data.decode("utf-8-sig", "replace"), "the api_key_file")
