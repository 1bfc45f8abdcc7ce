"""Turns Jev on and off: in a settings file, and for the user as a whole.

`for_user` is true unless another settings file was named, which is then all that changes.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from returns.result import Failure, Result, Success

from core.reasons import Refusal, is_successful
from core.settings.switches import Changes, as_disabled
from shell.settings import config_editor, config_file, overrides
from shell.settings.config_editor import Decide, Edited, WriteFailure


def turn_off(
    path: str, names: Sequence[str], *, for_user: bool
) -> Result[list[str], Refusal | WriteFailure]:
    """A success holds what the user should still know."""
    if names or not for_user:
        return config_editor.disable(path, names).map(lambda _: [])
    # First, because it needs no lock, no valid settings and no room on the disk.
    marked = _change_marker(overrides.disable_for_user)
    edited = config_editor.disable(path, names)
    if not is_successful(marked):
        reach = "Jev is off in its settings, but" if is_successful(edited) else "Jev is not off:"
        stop = f"Set {overrides.OFF_VARIABLE}=1 for whatever must not send."
        return Failure(WriteFailure(f"{reach} {marked.failure().detail} {stop}"))
    if home := overrides.other_home():
        return Success([f"A program started without HOME looks in {home}, and is not stopped."])
    return Success([])


def turn_on(path: str, decide: Decide, *, for_user: bool, resuming: bool = False) -> Edited:
    """`resuming` is for an `enable` that names no capability."""
    if not (for_user and overrides.user_has_disabled()):
        return config_editor.edit(path, decide)

    def from_off(values: Mapping[str, Any]) -> Result[Changes, Refusal]:
        # On a full disk `disable` left the file as it was.
        return decide(as_disabled(values))

    # Someone who only embeds the library has no settings of ours, and still has the off switch.
    edited = (
        Success(None) if resuming and _keeps_nothing(path) else config_editor.edit(path, from_off)
    )
    return edited.bind(lambda _: _change_marker(overrides.enable_for_user))


def _keeps_nothing(path: str) -> bool:
    kept = config_file.load(path).settings.map(lambda settings: settings.jev.capabilities)
    return config_file.is_anvils(path) or kept == Success(())


def _change_marker(change: Callable[[], None]) -> Edited:
    try:
        change()
    except OSError as error:
        detail = f"{overrides.user_file()} cannot be changed: {error.strerror}."
        return Failure(WriteFailure(detail))
    return Success(None)
