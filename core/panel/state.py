"""What the panel knows, and the commands that it hands to the shell. It changes nothing itself."""

from typing import Final, Literal, TypeAlias

from msgspec import Struct
from returns.result import Result

from core.guards.tool_calls import UserRule
from core.history.judgment import Judgment
from core.history.record import HistoryEntry
from core.reasons import Refusal
from core.settings import Settings

JUDGMENTS: Final = 20
# Begins each line of someone else's text, wrapped ones too, so that none can pass for ours.
QUOTE: Final = "| "
# zot highlights the line that starts with this.
CURSOR: Final = "▸ "

Tone = Literal["plain", "strong", "selected", "quiet", "good", "caution", "bad"]
Span: TypeAlias = tuple[str, Tone]
Line: TypeAlias = tuple[Span, ...]


class Facts(Struct, frozen=True, kw_only=True):
    """The world as last read. `judgments` has the newest first."""

    settings: Result[Settings, Refusal]
    file: str
    read_only: bool = False
    override: str | None = None
    judgments: tuple[HistoryEntry, ...] = ()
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


class Open(Struct, frozen=True):
    """Look up an entry's call, and show the whole judgment."""

    entry: HistoryEntry


class Quieten(Struct, frozen=True):
    rules: tuple[UserRule, ...]


class Close(Struct, frozen=True):
    pass


Task: TypeAlias = Enable | Disable | Assign | ReloadKey | ClearCache | Quieten
"""A command that ends in a note."""

Command: TypeAlias = Task | Open | Lift | Close


class Question(Struct, frozen=True):
    """Only `y`, pressed once the last paragraph is in view, gives `command`."""

    title: str
    paragraphs: tuple[Span, ...]
    yes: str
    command: Enable | Quieten | Lift
    # The page that follows the answer.
    back: Literal["settings", "judgments"] = "settings"


class Panel(Struct, frozen=True, kw_only=True):
    facts: Facts
    width: int = 80
    height: int = 24
    page: Literal["settings", "judgments"] | Judgment | Question = "settings"
    # The selected row's key, which survives rows coming and going.
    selected: str = "jev"
    # The selected judgment's id, which survives new ones coming.
    judgment_id: int | None = None
    # The guards whose settings are listed.
    unfolded: frozenset[str] = frozenset()
    # The first line in view.
    top: int = 0
    # The outcome of the last key.
    note: Span | None = None
