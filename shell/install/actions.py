"""Install and uninstall. Every file is parsed, and every edit checked, before any is written."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.install import names, plan, review
from core.install.launch import Launch
from core.install.plan import Change, Found, Step
from core.install.wanted import TITLES, Host
from core.reasons import Refusal
from core.settings import Settings
from shell.install import host_files, receipts, trial
from shell.install.layouts import LAYOUTS

Trial = Callable[[Host, Launch], Result[None, Refusal]]


class Done(Struct, frozen=True):
    """`changes` has only the files that differ. `remaining` is for the user to do."""

    changes: tuple[Change, ...]
    remaining: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    # Our server's name in the host, once there is one.
    server: str | None = None
    notes: tuple[str, ...] = ()


def try_out(host: Host, launch: Launch) -> Result[None, Refusal]:
    return trial.check_lasting(launch).bind(lambda _: trial.handshake(host, launch))


def install(
    host: Host, launch: Launch, settings: Settings, *, dry_run: bool, attempt: Trial = try_out
) -> Result[Done, Refusal]:
    # The trial is slow, so the files are read after it.
    read = attempt(host, launch).bind(lambda _: host_files.find(LAYOUTS[host]()))
    if isinstance(read, Failure):
        return read
    found = read.unwrap()
    new_name = names.server_name(os.urandom(names.RANDOM_BYTES))
    made = _carry_out(found, plan.installing(found, launch, settings.jev, new_name), dry_run)
    if isinstance(made, Failure):
        return made
    changes = _differing(made.unwrap())
    if not dry_run:
        for change in changes:
            receipts.keep(change.path, change.blanks)
        _remove_emptied_folders(found, changes)

    after = plan.after(found, made.unwrap())
    faults = list(review.obstacles(after))
    remaining = [
        *filter(None, [trial.missing_extra()]),
        *review.remaining(host, launch, settings, changed=bool(changes)),
        *(fault.message for fault in faults if fault.code in review.STEPS),
    ]
    warnings = [fault.message for fault in faults if fault.code not in review.STEPS]
    earlier = review.installed_launch(found)
    if earlier and earlier.config and not launch.config:
        warnings.append(f"This installation no longer names the settings in {earlier.config}.")
    name = (found if dry_run else after).name
    server = name if names.is_server_name(name) else None
    notes = tuple(review.notes(found, after))
    return Success(Done(changes, tuple(remaining), tuple(warnings), server, notes))


def uninstall(host: Host, *, dry_run: bool) -> Result[Done, Refusal]:
    read = host_files.find(LAYOUTS[host]())
    if isinstance(read, Failure):
        return read
    found = read.unwrap()
    blanks = {path: receipts.recall(path) for path in found.texts}
    made = _carry_out(found, plan.uninstalling(found, blanks), dry_run)
    if isinstance(made, Failure):
        return made
    changes = _differing(made.unwrap())
    if not dry_run:
        for path in found.texts:
            receipts.forget(path)
        _remove_emptied_folders(found, changes)
    return Success(Done(changes, (f"Restart {TITLES[host]}.",) if changes else ()))


def _remove_emptied_folders(found: Found, changes: Sequence[Change]) -> None:
    """An extension's folder is ours, unless something else has been put in it."""
    for change in changes if found.layout.host == "zot" else ():
        with suppress(OSError):
            os.rmdir(os.path.dirname(change.path))


def _carry_out(
    found: Found, steps: Sequence[Step], dry_run: bool
) -> Result[Sequence[Change], Refusal]:
    planned = []
    for step in steps:
        checked = step.apply(found.texts.get(step.path)).bind(host_files.check_writable)
        if isinstance(checked, Failure):
            return checked
        planned.append(checked.unwrap())
    return Success(planned) if dry_run else host_files.write(found.layout, steps)


def _differing(changes: Sequence[Change]) -> tuple[Change, ...]:
    return tuple(change for change in changes if change.before != change.after)
