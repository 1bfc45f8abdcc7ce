"""A whole agent host in one place. It shares no name or shape with a real one, and cannot ask."""

import json

from msgspec import Struct, convert
from returns.result import Success

from core.hosts import HOSTS
from core.hosts.calls import Command, Other, Write
from core.hosts.events import AfterTool, BeforeTool, Event, SessionStart, Turn, TurnEnd
from core.hosts.host import Ability, Host
from core.install.edits import HostFile
from core.install.hooks import Hook, HookList
from core.install.installer import Installer
from core.install.launch import launch_of_hook
from core.install.locations import Locations
from core.install.sections import ConfigSection
from core.reasons import bad_input

NAME = "toy"
SETTINGS, PLUGIN = ".toy/settings.json", ".toy/plugins/anvil-jev.js"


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
        reply = {key: decision.for_agent, "aside": decision.notice}
        return {name: text for name, text in reply.items() if text}


class Plugin(ConfigSection):
    """A kind of section that no real host has: a whole file, which is not JSON or TOML."""

    def parse(self, text):
        return Success({"source": text} if text else {})

    def installed(self, document, name):
        return document if document.get("source", "").startswith("// anvil-jev\n") else {}

    def content(self, options, installed):
        command = json.dumps(options.launch.hook_command(options.host))
        return {"source": f"// anvil-jev\nguard({command})\n"}

    def launch(self, installed):
        source = installed.get("source")
        return source and launch_of_hook(json.loads(source.partition("(")[2][:-2]))

    def add(self, text, document, name, content):
        is_free = not document or self.installed(document, name)
        return Success(content["source"]) if is_free else bad_input("It is not ours.")

    def remove(self, text, document, empties):
        return "" if self.installed(document, "") else text


def _files(env):
    hooks = HookList([Hook("about-to", type="command", may_fail_closed=True)])
    return [
        HostFile(env.path(env.home, SETTINGS), hooks),
        HostFile(env.path(env.home, PLUGIN), Plugin(), owns_folder=True),
    ]


def _locate(env):
    return Locations(controls=(env.path(env.home, SETTINGS),), off_switches=("toy hooks off",))


HOST = Host(
    name=NAME,
    title="Toy",
    abilities={
        "tool_call": Ability("partly", "Denies, and cannot ask."),
        "added_text": Ability("enforces", "Sends the file back."),
        "tool_output": Ability("enforces", "Swaps the output."),
        "reply": Ability("warns", "The reply is shown first."),
        "turn_end": Ability("enforces", "Continues the turn."),
    },
    installer=lambda: Installer(_files),
    locator=lambda: _locate,
    dialect=ToyDialect,
    tools={"run": "shell", "save": "write", "browse": "web"},
    other_tools="juggle",
)
