"""Which files a turn changed, and whether a check passed afterwards. Jev is poor at such facts."""

import re
from collections.abc import Callable, Iterator
from typing import Final, Literal, TypeAlias, get_args

from core.commands import Description, Machine, SimpleCommand, shown
from core.commands.programs.options import words
from core.guards.parts import encoded_size
from core.guards.tool_output import CallState, ToolOutput
from core.parsing.jsondata import Json
from core.parsing.paths import as_bash, is_within

# Of several checks, the first of these is told.
Outcome: TypeAlias = Literal["failed", "passed", "not known"]
_UNKNOWN: Final = "not known"

_CHECKERS: Final = words(
    "pytest py.test unittest tox nox mypy pyright pylint flake8 ruff pre-commit compileall "
    "jest vitest mocha ava tsc eslint biome rspec rubocop phpunit phpstan pest ctest bats "
    "golangci-lint staticcheck shellcheck make ninja"
)
# These check only when an argument says so.
_RUNNERS: Final = words(
    "npm pnpm yarn bun deno node cargo go mvn mvnw gradle gradlew dotnet swift xcodebuild sbt mix "
    "rake rails composer just task bazel zig dart flutter playwright terraform cmake hatch"
)
_CHECKING: Final = (
    r"(?:\A|[\W_])(?:tests?|check|typecheck|lint|clippy|vet|build|compile|verify|validate)"
    r"(?:\Z|[\W_])"
)
_NOT_CHECKING: Final = words("--help --version --collect-only install add clean format fmt")
# After one of these, a command's exit status is no longer that of the check before it.
_HIDES_STATUS: Final = r"[;|\n]|(?<![&>])&(?![&>])"


class Progress:
    """Give it a turn's results oldest first."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._changed: dict[str, None] = {}
        # The latest outcome of each program, since the last change.
        self._checks: dict[str, Outcome] = {}

    def note(
        self, result: ToolOutput, description: Description | None, *, ok: bool, state: CallState
    ) -> None:
        if state == "refused":
            return
        if result.tool in ("write", "edit") and ok and result.path:
            self._note_change(as_bash(result.path))
        elif result.command and description:
            outcome: Outcome = "passed" if ok else "failed"
            self._note_command(
                result.command, description, _UNKNOWN if state == "running" else outcome
            )
        elif result.tool == "shell":
            # A command that was not given, or not parsed, may have been a check.
            self._checks[""] = _UNKNOWN

    def facts(self, mask: Callable[[str], str], room: int) -> dict[str, Json]:
        """Naming `room` bytes of files. Empty if no change was seen, since some go unseen."""
        if not self._changed:
            return {}
        names: list[Json] = []
        for name in map(mask, self._changed):
            if (room := room - encoded_size(name)) < 0:
                names.append(f"and {len(self._changed) - len(names)} more")
                break
            names.append(name)
        found = (each for each in get_args(Outcome) if each in self._checks.values())
        return {"files_changed": names, "check_after_last_change": next(found, "none seen")}

    def _note_change(self, path: str) -> None:
        project = self._machine.project
        self._changed[shown(path.removeprefix(f"{project}/") if project else path)] = None
        self._checks.clear()

    def _note_command(self, text: str, description: Description, outcome: Outcome) -> None:
        for command in description.commands:
            if name := _check_run_by(command):
                rest = text[command.span[1] :].rstrip("; \n")
                is_inner = command.destination in ("pipe", "substitution")
                is_hidden = is_inner or re.search(_HIDES_STATUS, rest)
                self._checks[name] = _UNKNOWN if is_hidden else outcome
            else:
                for path in self._changes(command):
                    self._note_change(path)

    def _changes(self, command: SimpleCommand) -> Iterator[str]:
        """Scratch files and logs are not the work."""
        scratch, project = ("/dev", *self._machine.temporary), self._machine.project
        for path in () if command.remote else (*command.writes, *command.deletes):
            is_scratch = any(is_within(path, folder) for folder in scratch)
            if ((project and is_within(path, project)) or not is_scratch) and path[-4:] != ".log":
                yield path


def _check_run_by(command: SimpleCommand) -> str | None:
    program, arguments = command.program, command.arguments
    if program.startswith("python") and "-m" in arguments[:-1]:
        program = arguments[arguments.index("-m") + 1]
    if not _NOT_CHECKING.isdisjoint(arguments) and "--check" not in arguments:
        return None
    if program in _CHECKERS:
        return program
    if program in _RUNNERS or re.fullmatch(r"python[\d.]*|bash|sh|ruby", program):
        named = [each for each in arguments[:2] if " " not in each]
    else:
        named = [program] if program.endswith((".sh", ".py")) else []
    return next((f"{program} {each}" for each in named if re.search(_CHECKING, each)), None)
