"""The edits of an install or an uninstall, in an order that leaves the host working after each.

A hook that fails closed blocks every call if its server is missing, so it is added last.
"""

import difflib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.install import codex, codex_daemon, wanted
from core.install.json_text import BOM, Blanks
from core.install.launch import Launch
from core.install.names import is_server_name
from core.install.shares import ConfigSection, Table, hooks_in, is_our_hook, unfit
from core.install.wanted import Host
from core.reasons import Refusal
from core.settings import JevSettings

# The key in `Blanks` for a file that existed and held nothing.
_WHOLE_FILE = ""


class Layout(Struct, frozen=True):
    """Where a host keeps its files. zot's manifest is its `server`, and it has no `hooks`."""

    host: Host
    server: str
    hooks: str | None = None
    # The names by which Codex may know the hooks file.
    hook_names: tuple[str, ...] = ()
    # Whether Codex's shared daemon is running.
    has_daemon: bool = False
    # Other zot manifests that may be ours, each of which would judge every call again.
    spares: tuple[str, ...] = ()


class Found(Struct, frozen=True):
    """A host's files, parsed and of the expected shape."""

    layout: Layout
    texts: Mapping[str, str | None]
    server: Table
    hooks: Table

    @property
    def name(self) -> str:
        """What `install` called our server, or empty. If the entry is lost, our hooks still say."""
        if self.layout.host == "zot":
            return _around_folder(self.layout.server)[1]
        called = (
            str(handler["server"])
            for _, handler in hooks_in(self.hooks)
            if is_our_hook(handler) and handler["type"] == "mcp_tool"
        )
        return next(chain(wanted.server(self.layout.host).names(self.server), called), "")

    @property
    def our_server(self) -> Table:
        return wanted.server(self.layout.host, self.name).ours(self.server) if self.name else {}

    @property
    def our_hooks(self) -> Table:
        return wanted.HOOKS.ours(self.hooks)


class Change(Struct, frozen=True):
    """A text is None where there is no file. `blanks` is what a later uninstall should restore."""

    path: str
    before: str | None
    after: str | None
    diff: tuple[str, ...]
    document: Table
    blanks: Blanks


class Step(Struct, frozen=True):
    """One file's edit. It can be applied afresh if the host writes the file meanwhile."""

    path: str
    share: ConfigSection
    # Empty, to remove our share.
    wanted: Table
    blanks: Blanks
    # Edits outside our share, each given the document from before the step.
    then: tuple[Callable[[str, Table], str], ...] = ()
    # What the diff says of those.
    remarks: tuple[str, ...] = ()
    # The text to start from if there is no file.
    template: str = ""

    def apply(self, before: str | None) -> Result[Change, Refusal]:
        read = self.share.read(before or self.template)
        return read.bind(partial(self._change, before)).alt(partial(naming, self.path))

    def _change(self, before: str | None, document: Table) -> Result[Change, Refusal]:
        text, ours = before or self.template, self.share.ours(document)
        if self.wanted:
            added = self.share.add(text, document, self.wanted)
            if isinstance(added, Failure):
                return added
            edited = added.unwrap()
        else:
            edited = self.share.remove(text, document, self.blanks)
        for edit in self.then:
            edited = edit(edited, document)
        result = self.share.read(edited)
        if isinstance(result, Failure) or not self._holds_wanted(result.unwrap()):
            return unfit("A table that must change is written inline. Give it a [header] instead.")

        kept: str | None = edited
        if edited == (before or ""):
            kept = before
        elif _is_blank(edited):
            kept = self.blanks.get(_WHOLE_FILE)
        blanks = dict(self.share.blanks(text, document))
        if before is not None and _is_blank(before):
            blanks[_WHOLE_FILE] = before
        diff = _diff(self.share.keys, ours, self.share.ours(result.unwrap())) + self.remarks
        return Success(Change(self.path, before, kept, diff, result.unwrap(), blanks))

    def _holds_wanted(self, document: Table) -> bool:
        ours = self.share.ours(document)
        return ours == (ours | self.wanted if self.wanted else {})


def naming(path: str, refusal: Refusal) -> Refusal:
    return Refusal(refusal.reason, f"{path}: {refusal.detail}")


def parse(layout: Layout, texts: Mapping[str, str | None]) -> Result[Found, Refusal]:
    def read(path: str | None, share: ConfigSection) -> Result[Table, Refusal]:
        return share.read(texts[path] or "").alt(partial(naming, path)) if path else Success({})

    return Result.do(
        Found(layout, texts, server, hooks)
        for server in read(layout.server, wanted.server(layout.host))
        for hooks in read(layout.hooks, wanted.HOOKS)
    )


def installing(found: Found, launch: Launch, jev: JevSettings, new_name: str) -> list[Step]:
    """`new_name` is used only by a first install. Another name would revoke Codex's trust."""
    host, name = found.layout.host, found.name if is_server_name(found.name) else new_name
    entry = wanted.server_entry(host, name, launch, jev, found.our_server)
    hooks = wanted.hooks(host, launch, name, closed=wanted.fails_closed(jev))
    return _steps(found, name, entry, hooks, {})


def uninstalling(found: Found, blanks: Mapping[str, Blanks]) -> list[Step]:
    return _steps(found, found.name, {}, {}, blanks)[::-1]


def after(found: Found, changes: Sequence[Change]) -> Found:
    layout, documents = found.layout, {change.path: change.document for change in changes}
    texts = {change.path: change.after for change in changes}
    # The first step of an install writes the server's entry, which it may have moved.
    layout = replace(layout, server=changes[0].path, spares=())
    return Found(layout, texts, documents[layout.server], documents.get(layout.hooks or "", {}))


def _steps(
    found: Found, name: str, entry: Table, hooks: Table, blanks: Mapping[str, Blanks]
) -> list[Step]:
    layout = found.layout
    server = Step(
        layout.server, wanted.server(layout.host, name), entry, blanks.get(layout.server, {})
    )
    if layout.hooks is None:
        return _in_folder_named(name, server, found)
    hook_step = Step(layout.hooks, wanted.HOOKS, hooks, blanks.get(layout.hooks, {}))
    if layout.host == "codex":
        edited = hook_step.apply(found.texts[layout.hooks])
        result = edited.map(lambda change: change.document).value_or(found.hooks)
        follow = partial(
            codex.follow_hooks, before=found.hooks, after=result, names=layout.hook_names
        )
        server = replace(server, then=(follow, codex_daemon.restore))
        if entry:
            is_news = codex_daemon.may_start(found.server)
            remarks = ("  under features:", f"+ {codex_daemon.SETTING}") if is_news else ()
            server = replace(server, then=(follow, codex_daemon.switch_off), remarks=remarks)
    return [server, hook_step]


def _in_folder_named(name: str, manifest: Step, found: Found) -> list[Step]:
    """zot's manifest, moved with the user's additions if need be, and no other of ours."""
    above, _, file = _around_folder(manifest.path)
    path = above + name + file
    others = [each for each in (manifest.path, *found.layout.spares) if each != path]
    moved = found.texts[manifest.path] if others[:1] == [manifest.path] and found.our_server else ""
    return [
        replace(manifest, path=path, template=moved or ""),
        *(Step(each, manifest.share, {}, {}) for each in others),
    ]


def _around_folder(path: str) -> tuple[str, str, str]:
    """The name of a file's folder, with what comes before and after it."""
    *above, folder, separator, file = re.split(r"([\\/])", path)
    return "".join(above), folder, separator + file


def _is_blank(text: str) -> bool:
    return not text.strip(f"{BOM}{{}} \t\r\n")


def _diff(keys: Sequence[str], before: Table, after: Table) -> tuple[str, ...]:
    """Of our share alone. A line of the file itself can hold the user's secrets too."""

    def lines(share: Table) -> list[str]:
        written = (json.dumps({key: share[key]}, indent=2, ensure_ascii=False) for key in share)
        return [line[2:] for member in written for line in member.split("\n")[1:-1]]

    if before == after:
        return ()
    compared = difflib.ndiff(lines(before), lines(after))
    heading = [f"  under {'.'.join(keys)}:"] if keys else []
    return (*heading, *(line for line in compared if not line.startswith("?")))
