"""A whole agent host in one place. It shares no name or shape with a real one, and cannot ask."""

from msgspec import Struct, convert
from returns.result import Success

from core.hosts import HOSTS
from core.hosts.calls import Command, Other, Write
from core.hosts.events import AfterTool, BeforeTool, Event, SessionStart, TurnEnd
from core.hosts.host import Ability, Host, lazy
from core.hosts.turns import Turn

NAME = "toy"


def register(monkeypatch):
    """Stands for the host's line in the table."""
    monkeypatch.setitem(HOSTS, NAME, __name__)


class Message(Struct):
    moment: str
    chat: str
    folder: str
    gadget: str = ""
    knobs: dict[str, str] = {}
    wish: str = ""
    words: str = ""


def _call(sent):
    match sent.gadget, sent.knobs:
        case "run", {"line": line}:
            return Command(line)
        case "save", {"file": file, "text": text}:
            return Write(file, text)
    return Other(sent.gadget, sent.knobs)


class ToyDialect:
    def read(self, fields):
        sent = convert(fields, Message)
        where = {"turn": (sent.chat,), "cwd": sent.folder}
        match sent.moment:
            case "waking":
                return SessionStart()
            case "about-to":
                calls = Success((_call(sent),))
                return BeforeTool(**where, tool=sent.gadget, read_calls=lambda: calls)
            case "did":
                return AfterTool(
                    **where, tool=sent.gadget, arguments=sent.knobs, read_output=lambda: sent.words
                )
            case "resting":
                return TurnEnd(**where, reply=sent.words, record=Turn([sent.wish]))
        return Event()

    def salvage(self, remains, fault):
        return BeforeTool(fault=fault)

    def reply(self, event, decision):
        key = {"deny": "veto", "withhold": "swap", "continue": "again"}.get(decision.action, "mind")
        reply = {key: decision.reason, "aside": decision.notice}
        return {name: text for name, text in reply.items() if text}


HOST = Host(
    title="Toy",
    abilities={
        "tool_call": Ability("partly", "Denies, and cannot ask."),
        "added_text": Ability("enforces", "Sends the file back."),
        "tool_output": Ability("enforces", "Swaps the output."),
        "reply": Ability("warns", "The reply is shown first."),
        "turn_end": Ability("enforces", "Continues the turn."),
    },
    installer=lazy(__name__, "INSTALLER"),
    dialect=ToyDialect,
    tools={"run": "shell", "save": "write", "browse": "web"},
    other_tools="juggle",
)
