"""One of a host's files, and one edit of it, which is checked by parsing what it made."""

import difflib
import json
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core.install.json_text import BOM, EmptyContainers
from core.install.sections import ConfigSection, Table
from core.reasons import Refusal, require

# The key in `EmptyContainers` for a file that existed and held nothing.
_WHOLE_FILE = ""
_INLINE = Refusal(
    "invalid_input", "A table that must change is written inline. Give it a [header] instead."
)


class Lock(Struct, frozen=True):
    """A folder that the host's programs make while they write a file."""

    path: str
    holder: str
    wait_seconds: float


class HostFile(Struct, frozen=True):
    path: str
    section: ConfigSection
    lock: Lock | None = None
    # Whether its folder goes with it, unless something else has been put there.
    owns_folder: bool = False
    # Set by `holding`. The text is None where there is no file.
    text: str | None = None
    document: Table = {}

    def holding(self, text: str | None) -> Result["HostFile", Refusal]:
        parsed = self.section.parse(text or "").alt(self.named_in)
        return parsed.map(lambda document: replace(self, text=text, document=document))

    def installed(self, name: str) -> Table:
        return self.section.installed(self.document, name)

    def named_in(self, refusal: Refusal) -> Refusal:
        return Refusal(refusal.reason, f"{self.path}: {refusal.detail}")


class FileChange(Struct, frozen=True):
    """`file` is as the change leaves it. `empties` is what a later uninstall should restore."""

    file: HostFile
    before: str | None
    diff: tuple[str, ...]
    empties: EmptyContainers
    notes: tuple[str, ...]

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def after(self) -> str | None:
        return self.file.text


class FileEdit(Struct, frozen=True):
    """It can be applied afresh if the host writes the file meanwhile."""

    file: HostFile
    # Our server's name.
    name: str
    # Empty, to remove our section.
    content: Table = {}
    empties: EmptyContainers = {}
    # Edits outside our section, each given the earlier document.
    then: tuple[Callable[[str, Table], str], ...] = ()
    # What the diff shows of those, and what the user is told.
    remarks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # The text to start from if there is no file.
    template: str = ""
    # Whether it leaves nothing of ours in the file, so that there is nothing more to restore.
    uninstalls: bool = False

    def apply(self, before: str | None) -> Result[FileChange, Refusal]:
        inline = self.file.named_in(_INLINE)
        return Result.do(
            self._change(before, old, new)
            for old in self.file.holding(before or self.template)
            for text in self._edit(old.text or "", old.document).alt(self.file.named_in)
            for new in self.file.holding(text).alt(lambda _: inline)
            for _ in require(new.installed(self.name) == self.content, inline)
        )

    def _edit(self, text: str, document: Table) -> Result[str, Refusal]:
        def finish(edited: str) -> str:
            for edit in self.then:
                edited = edit(edited, document)
            return edited

        section = self.file.section
        if not self.content:
            return Success(finish(section.remove(text, document, self.empties)))
        added = section.add(text, document, self.name, self.content)
        return added.map(lambda it: finish(section.trim(it, document, self.content, self.empties)))

    def _change(self, before: str | None, old: HostFile, new: HostFile) -> FileChange:
        section = self.file.section
        diff = _diff(section.place(self.name), old.installed(self.name), new.installed(self.name))
        empties = dict(section.empties(old.text or "", old.document))
        if _is_blank(before):
            empties[_WHOLE_FILE] = before or ""
        if new.text == (before or ""):
            new = replace(new, text=before)
        elif _is_blank(new.text):
            new = replace(new, text=self.empties.get(_WHOLE_FILE))
        return FileChange(new, before, diff + self.remarks, empties, self.notes)


def _is_blank(text: str | None) -> bool:
    return text is not None and not text.strip(f"{BOM}{{}} \t\r\n")


def _diff(place: Sequence[str], before: Table, after: Table) -> tuple[str, ...]:
    """Of our section alone. A line of the file itself can hold the user's secrets too."""

    def lines(table: Table) -> list[str]:
        written = (json.dumps({key: table[key]}, indent=2, ensure_ascii=False) for key in table)
        return [line[2:] for member in written for line in member.split("\n")[1:-1]]

    if before == after:
        return ()
    compared = difflib.ndiff(lines(before), lines(after))
    heading = [f"  under {'.'.join(place)}:"] if place else []
    return (*heading, *(line for line in compared if not line.startswith("?")))
