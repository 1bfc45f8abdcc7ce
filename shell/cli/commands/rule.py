"""`rule add`, `rule list` and `rule remove`: the user's own rules for the tool guard."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, get_args

from core.commands import RULES
from core.guards.tool_calls import RuleAction, UserRule
from shell.cli.commands import add_actions, status
from shell.cli.commands.settings import after_edit
from shell.cli.outcome import Report, Reported
from shell.settings import config_editor, config_file

if TYPE_CHECKING:
    from core.settings import Settings
    from shell.cli.screen import Screen

_PATTERN = "a built-in rule's id, a path or one command, as one quoted argument"
_EFFECT = "quiet lets it through and sends nothing, ask stops it for you to decide, deny refuses it"
_MATCHING = """\
A command must match word for word, and * stands for any words. So 'git push'
covers only those two words, and 'git push *' covers them with any arguments.
`anvil-jev explain COMMAND` shows the effect of your rules."""


def configure(parser: ArgumentParser) -> None:
    action = add_actions(parser)
    adding = action("add", "Add a rule that lets a command through, asks about it or refuses it.")
    adding.epilog = _MATCHING
    adding.add_argument("effect", choices=get_args(RuleAction), help=_EFFECT)
    listing = action("list", "Show your rules.")
    listing.add_argument("--all", action="store_true", help="also show the built-in rules")
    removing = action("remove", "Remove your rules that have this pattern.")
    removing.add_argument(
        "effect", choices=get_args(RuleAction), nargs="?", help="only rules with this effect"
    )
    for each in (adding, removing):
        each.add_argument("pattern", metavar="PATTERN", help=_PATTERN)
        each.add_argument(
            "--project", metavar="DIR", help="only for commands that run in this folder"
        )


def run(arguments: Namespace) -> Reported:
    path = config_file.path_of(arguments.config)
    if arguments.action == "list":
        return status.load_settings(path).map(lambda it: _listing(it, built_in=arguments.all))
    edit = config_editor.add_rule if arguments.action == "add" else config_editor.remove_rule
    edited = edit(path, arguments.effect, arguments.pattern, arguments.project)
    return after_edit(path, edited.map(lambda _: []), _show)


def _listing(settings: "Settings", *, built_in: bool) -> Report:
    own: tuple[UserRule, ...] = settings.jev.tool_guard.rules
    data = {
        "rules": [
            {"action": it.action, "pattern": it.pattern, "project": it.project} for it in own
        ],
        "built_in": [{"id": rule.id, "says": rule.sentence} for rule in RULES],
    }

    def show(screen: "Screen") -> None:
        _show(screen, settings)
        if built_in:
            screen.line()
            screen.table(([rule.id, rule.sentence] for rule in RULES), header=["Built in", "Says"])

    return Report(data, show)


def _show(screen: "Screen", settings: "Settings") -> None:
    jev = settings.jev
    if not (own := jev.tool_guard.rules):
        screen.line("You have no rules. `anvil-jev rule add quiet|ask|deny PATTERN` adds one.")
        return
    rows = ([rule.action, rule.pattern, rule.project or "every project"] for rule in own)
    screen.table(rows, header=["Action", "Pattern", "In"])
    if not (jev.enabled and "tool_guard" in jev.capabilities):
        screen.line(("They apply once you run `anvil-jev enable tool_guard`.", "caution"))
