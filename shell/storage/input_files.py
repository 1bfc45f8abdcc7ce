"""Reads a file that a caller selected. A secret source is refused before it is opened."""

import os

from returns.result import Failure, Result, Success

from core import limits
from core.parsing import jsondata
from core.reasons import Refusal, bad_input
from core.settings import Settings
from shell.storage import locations
from shell.storage.files import NotRegularError, TooLargeError, names_of, read_regular


def private_files(settings: Settings) -> list[str]:
    """The settings file in force, the user's own and the key file, whatever they are called."""
    named = filter(None, (settings.file, locations.config_file(), settings.jev.api_key_file))
    return [os.path.realpath(os.path.expanduser(path)) for path in dict.fromkeys(named)]


def read_source(
    path: str, settings: Settings, limit: int = limits.INPUT_BYTES
) -> Result[bytes, Refusal]:
    from core.secrets.sources import is_secret_source

    try:
        names = names_of(path)
        # macOS and Windows ignore case.
        is_ours = names[-1].lower() in map(str.lower, private_files(settings))
        if is_ours or any(map(is_secret_source, names)):
            return _sensitive("is a secret source, or a link to one")
        if os.stat(path).st_nlink > 1 and os.path.isfile(path):
            return _sensitive("has a hard link, which could be a secret source's")
        return Success(read_regular(path, limit).data)
    except NotRegularError:
        return _sensitive("is a device, a socket or a FIFO (`--input -` reads a pipe)")
    except TooLargeError:
        return Failure(jsondata.too_large(limit))
    except OSError as error:
        return bad_input(f"The file cannot be read: {error.strerror}.")


def _sensitive(why: str) -> Failure[Refusal]:
    return Failure(Refusal("sensitive_source", f"The file {why}, so it was not read."))
