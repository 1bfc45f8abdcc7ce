"""What a check is given, and what it gives back."""

from typing import Literal

from msgspec import Struct
from returns.result import Result

from core.reasons import Refusal
from core.settings import Settings
from shell.effects import Effects
from shell.pipeline.admission import Call

# Being off is a choice, and never a failure.
State = Literal["ok", "skip", "warn", "fail"]


class Diagnosis(Struct, frozen=True):
    """`fix` says what to do about a warning or a failure."""

    state: State
    finding: str
    fix: str = ""


class Setup(Struct, frozen=True, kw_only=True):
    """The installation under examination. `path` is the settings file in force."""

    path: str
    configured: Result[Settings, Refusal]
    effects: Effects
    # The synthetic call, if one was asked for.
    trial: Call | None = None

    @property
    def settings(self) -> Settings | None:
        return self.configured.value_or(None)


NEEDS_SETTINGS = Diagnosis("skip", "This is not checked while the settings are invalid.")
