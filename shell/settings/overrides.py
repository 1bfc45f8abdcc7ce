"""The off switches, which no setting, argument or injected effect can outweigh."""

import os
from contextlib import suppress
from typing import Final

from core.gate.policy import OffSwitch

OFF_VARIABLE: Final = "ANVIL_JEV_OFF"
_OFF_FOLDER: Final = "/etc/anvil-jev"
OFF_FILE: Final = f"{_OFF_FOLDER}/off"
# Directly in the home folder: a program with no environment finds it there, and an empty file in
# a folder that exists needs no room on the disk.
USER_FILE: Final = "~/.anvil-jev-off"

_NOT_LIFTED = "to use Jev: `anvil-jev enable` does not lift it."
VARIABLE: Final = OffSwitch(OFF_VARIABLE, f"Unset that variable {_NOT_LIFTED}")
MACHINE: Final = OffSwitch(OFF_FILE, f"Remove that file {_NOT_LIFTED}")
USER: Final = OffSwitch(
    f"`anvil-jev disable` ({USER_FILE})", "Turn it on again with `anvil-jev enable`."
)


def variable_is_set() -> bool:
    # `true` or `yes` is plainly meant as off too.
    return os.environ.get(OFF_VARIABLE, "").strip().lower() not in ("", "0", "false")


def file_exists(folder: str = _OFF_FOLDER) -> bool:
    # The usual answer, without the cost of an exception: each call asks several times.
    if not os.access(folder, os.F_OK):
        return False
    try:
        os.lstat(f"{folder}/off")
    except OSError as error:
        # A folder that we may not look into could hold the file.
        return not isinstance(error, (FileNotFoundError, NotADirectoryError))
    return True


def user_file() -> str:
    # The usual answer, at a fraction of the cost of `expanduser`.
    if os.name == "posix" and (home := os.environ.get("HOME")):
        return home.rstrip("/") + USER_FILE[1:]
    return os.path.expanduser(USER_FILE)


def user_has_disabled() -> bool:
    return os.access(user_file(), os.F_OK)


def active_override() -> OffSwitch | None:
    if variable_is_set():
        return VARIABLE
    if file_exists():
        return MACHINE
    return USER if user_has_disabled() else None


def disable_for_user() -> None:
    """Raises OSError."""
    os.close(os.open(user_file(), os.O_WRONLY | os.O_CREAT, 0o600))


def enable_for_user() -> None:
    """Raises OSError."""
    with suppress(FileNotFoundError):
        os.unlink(user_file())


def other_home() -> str | None:
    """Where a program that has no HOME would look instead, if that is another folder."""
    with suppress(ImportError, KeyError):
        import pwd

        home = pwd.getpwuid(os.getuid()).pw_dir
        if os.path.realpath(home) != os.path.realpath(os.path.dirname(user_file())):
            return home
    return None
