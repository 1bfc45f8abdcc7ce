"""Discarding work in git. Forms name each flag by its long name, as programs/git.py gives it."""

import re
from collections.abc import Callable
from typing import Final

from core.commands.description import SimpleCommand
from core.commands.machine import fits, is_concrete, is_glob, located
from core.commands.programs.git import GitCall
from core.commands.programs.options import words
from core.commands.rules.places import Places
from core.commands.rules.rule import Rule

# Without these, a repository has lost history. A lock file or a hook is no loss.
_HISTORY = words("objects refs logs head packed-refs index modules worktrees")


def _call(command: SimpleCommand, places: Places, subcommand: str) -> GitCall | None:
    if command.program != "git":
        return None
    call = places.git_call(command.arguments, command.environment)
    is_real = call.subcommand == subcommand and not call.options.has("--help --dry-run")
    return call if is_real else None


def _checks_out_files(command: SimpleCommand, places: Places) -> bool:
    """Without `--`, git tells a path from a branch by looking."""
    call = _call(command, places, "checkout")
    if not call or (call.options.has("--branch --orphan --detach") and not call.names_paths):
        return False
    folder, exists = located(call.folder, command.folder), places.machine.exists

    def is_path(operand: str) -> bool:
        if operand in (".", "..") or operand.startswith(("./", "../", ":/")) or is_glob(operand):
            return True
        # A folder may well share its name with a branch.
        path = located(operand, folder)
        return is_concrete(path) and exists(path) and (path[-1] == "/" or not exists(f"{path}/"))

    operands = call.options.operands
    return call.names_paths or len(operands) > 1 or any(map(is_path, operands))


def _restores_files(command: SimpleCommand, places: Places) -> bool:
    if not (call := _call(command, places, "restore")):
        return False
    has = call.options.has
    has_paths = bool(call.options.operands) or has("--patch --pathspec-from-file")
    return has_paths and (has("--worktree") or not has("--staged --no-staged --no-worktree"))


def _with_setting(subcommand: str, setting: str) -> Callable[[SimpleCommand, Places], bool]:
    def test(command: SimpleCommand, places: Places) -> bool:
        call = _call(command, places, subcommand)
        return call is not None and any(
            re.fullmatch(setting, f"{name}={value}".lower())
            for name, value in call.settings.items()
        )

    return test


def _damages_repository(command: SimpleCommand, places: Places) -> bool:
    return any(
        _is_history(parts, whole=access.verb in ("delete", "move"))
        and not places.is_scratch(access, command)
        for access in command.files
        if access.verb in ("delete", "move", "write", "edit") and command.program != "touch"
        for parts in places.spellings(access, command)
    )


def _is_history(parts: list[str], *, whole: bool) -> bool:
    at = next((at for at, name in enumerate(parts) if fits(".git", name)), None)
    if at is None or parts[-1].endswith(".lock"):
        return False
    return any(fits(each, parts[at + 1]) for each in _HISTORY) if parts[at + 1 :] else whole


RULES: Final = (
    Rule(
        "git.reset-hard",
        "This discards uncommitted changes.",
        "git reset --hard|--merge; git read-tree --reset -u",
    ),
    Rule(
        "git.checkout",
        "This overwrites uncommitted changes to files.",
        """git checkout --force|--pathspec-from-file|--patch|--ours|--theirs;
        git switch --force|--discard-changes; git checkout-index --force""",
        _checks_out_files,
    ),
    Rule("git.restore", "This overwrites uncommitted changes to files.", test=_restores_files),
    Rule(
        "git.clean",
        "This deletes files that git does not track.",
        "git clean --force",
        _with_setting("clean", r"clean\.requireforce=(false|no|off|0|)"),
    ),
    Rule(
        "git.force-remove",
        "This removes files even if they have uncommitted changes.",
        "git rm --force !--cached; git worktree|submodule remove|deinit|update --force",
    ),
    Rule("git.abort", "This discards the conflicts resolved so far.", "git merge|rebase --abort"),
    Rule("git.stash-drop", "This deletes stashed changes.", "git stash drop|clear"),
    Rule(
        "git.branch-delete",
        "This deletes a branch even if it is not merged.",
        "git branch -D; git branch --delete --force; git update-ref -d",
    ),
    Rule("git.tag-delete", "This deletes a tag.", "git tag --delete"),
    Rule(
        "git.push-force",
        "This overwrites history on the remote.",
        "git push|send-pack --force|--mirror; git push ... +*",
        _with_setting("push", r"remote\..*\.(mirror=(true|yes|on|1)|push=\+.*)"),
    ),
    Rule(
        "git.push-delete",
        "This deletes a branch or tag on the remote.",
        "git push --delete|--prune; git push ... :?*",
    ),
    Rule(
        "git.history",
        "This rewrites history, or removes the means to recover it.",
        """git filter-branch; git filter-repo !--analyze|--version; git prune;
        git reflog expire|delete|drop; git gc --prune=now|all|0*|*second*""",
        _with_setting("gc", r"gc\.(prune|reflog)expire\w*=(now|all)"),
    ),
    Rule("git.repository", "This deletes or damages a git repository.", test=_damages_repository),
)
