"""A JavaScript file that is wholly ours. Its values are one line of JSON, and never code."""

import json
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Final

from returns.result import Result, Success

from core.install.json_text import BOM, EmptyContainers
from core.install.launch import Launch, launch_in
from core.install.sections import ConfigSection, Edited, InstallOptions, Table, list_at, table_at
from core.parsing import jsondata
from core.reasons import Refusal, bad_input

_HEADING: Final = "// Written by `anvil-jev install`, which replaces any change to this file.\n"
_SETUP: Final = r"const SETUP = (.*);\n"
# The one key of a document that is someone else's.
_FOREIGN: Final = "foreign"


class ScriptFile(ConfigSection):
    """`code` finds what `setup` gives in a constant, `SETUP`, with our `command` and `args`."""

    def __init__(self, code: str, setup: Callable[[InstallOptions], Table]) -> None:
        self._code, self._setup = code, setup

    def parse(self, text: str) -> Result[Table, Refusal]:
        # A dotfiles repository may have changed the line endings.
        text = text.removeprefix(BOM).replace("\r\n", "\n")
        if not text.startswith(_HEADING):
            return Success({_FOREIGN: True} if text.strip() else {})
        code = text.removeprefix(_HEADING)
        found = re.match(_SETUP, code)
        setup = jsondata.parse(found[1]).map(table_at).value_or({}) if found else {}
        return Success(_document(setup, code[found.end() if found else 0 :]))

    def installed(self, document: Table, name: str) -> Table:
        return {} if _FOREIGN in document else document

    def content(self, options: InstallOptions, installed: Table) -> Table:
        return _document(self._setup(options), self._code)

    def launch(self, installed: Table) -> Launch | None:
        setup = table_at(installed, "setup")
        return launch_in(setup["command"], list_at(setup, "args")) if "command" in setup else None

    def add(self, text: str, document: Table, name: str, content: Table) -> Edited:
        if _FOREIGN in document:
            return bad_input("`install` did not write it. Remove or rename it first.")
        written = f"{_HEADING}const SETUP = {json.dumps(content['setup'])};\n{self._code}"
        return Success(text if document == content else written)

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        return "" if self.installed(document, "") else text


def _document(setup: Table, code: str) -> Table:
    return {"setup": setup, "code": f"sha256:{sha256(code.encode()).hexdigest()}"}
