"""What the panel knows, and the commands that it hands to the shell. It changes nothing itself."""

from typing import Final, Literal, TypeAlias

from msgspec import Struct
from returns.result import Result

from core.history.record import Record
from core.reasons import Refusal
from core.settings import Settings

JUDGMENTS: Final = 20

Tone = Literal["plain", "strong", "selected", "quiet", "good", "caution", "bad"]
Span: TypeAlias = tuple[str, Tone]
Line: TypeAlias = tuple[Span, ...]


class Facts(Struct, frozen=True, kw_only=True):
    """The world as last read. `judgments` has the newest first."""

    settings: Result[Settings, Refusal]
    file: str
    read_only: bool = False
    override: str | None = None
    judgments: tuple[Record, ...] = ()
    now: float = 0.0


class Switches(Struct, frozen=True):
    """Every setting that decides what may be sent."""

    allow_api: bool
    enabled: bool
    capabilities: tuple[str, ...]
    export: tuple[str, ...]


def switches_of(settings: Settings) -> Switches:
    jev = settings.jev
    return Switches(settings.llm_allow_api, jev.enabled, jev.capabilities, jev.export)


class Enable(Struct, frozen=True):
    """The user's consent, which holds only while the switches are as they were `seen`."""

    names: tuple[str, ...]
    seen: Switches


class Disable(Struct, frozen=True):
    """With no names, the off switch."""

    names: tuple[str, ...] = ()


class Assign(Struct, frozen=True):
    key: str
    text: str


class ReloadKey(Struct, frozen=True):
    pass


class ClearCache(Struct, frozen=True):
    pass


class Lift(Struct, frozen=True):
    """The user's permission for one refused call, for the host's front end to carry out."""

    fingerprint: str


class Close(Struct, frozen=True):
    pass


Command: TypeAlias = Enable | Disable | Assign | ReloadKey | ClearCache | Lift | Close


class Question(Struct, frozen=True):
    """Only `y`, pressed once the last paragraph is in view, gives `command`."""

    title: str
    paragraphs: tuple[Span, ...]
    yes: str
    command: Enable | Lift


class Panel(Struct, frozen=True, kw_only=True):
    facts: Facts
    width: int = 80
    height: int = 24
    page: Literal["settings", "judgments"] | Question = "settings"
    # The selected row's key, which survives rows coming and going.
    selected: str = "jev"
    # The guards whose settings are listed.
    unfolded: frozenset[str] = frozenset()
    # The first line in view.
    top: int = 0
    # The outcome of the last key.
    note: Span | None = None
