"""What Jev is told of a description. It holds none of the command's text."""

from msgspec import Struct

from core.commands.description import Description
from core.commands.machine import Machine
from core.commands.programs.network import sends
from core.commands.rules.places import Places


class Facts(Struct, frozen=True):
    """Each is true where parsing saw it. A program that is not known may do more."""

    writes_files: bool
    deletes_files: bool
    changes_files_outside_project: bool
    uses_network: bool
    runs_remotely: bool


def facts_of(description: Description, machine: Machine) -> Facts:
    commands, places = description.commands, Places(machine)
    changed = (path for each in commands for path in (*each.writes, *each.deletes))
    return Facts(
        writes_files=any(each.writes for each in commands),
        deletes_files=any(each.deletes for each in commands),
        changes_files_outside_project=not all(map(places.is_in_project, changed)),
        uses_network=any(sends(each.program, each.arguments) for each in commands),
        runs_remotely=any(each.remote for each in commands),
    )
