"""Goes through a script as a shell would, and expands each simple command that it comes to."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from core.commands.budget import Budget
from core.commands.builtins import DECLARATIONS, assign, is_assignment
from core.commands.description import Destination, FileAccess, Verb
from core.commands.disk import STANDARD_INPUT, STANDARD_OUTPUT, Disk
from core.commands.expansion import Expander, Scope
from core.commands.machine import Machine, is_concrete
from core.commands.marks import BREAK, TYPED, UNKNOWN
from core.commands.syntax import tree
from core.commands.syntax.tree import Compound, Node, Redirect, Simple, Span, Text, Word, bare


class Context(Struct, frozen=True):
    """What a command inherits from those around it."""

    stdin: str = TYPED
    destination: Destination = "terminal"
    redirected: tuple[FileAccess, ...] = ()
    wrapped_in: tuple[tuple[str, ...], ...] = ()
    assignments: tuple[str, ...] = ()
    remote: bool = False
    span: Span = (0, 0)
    literals: tuple[Text, ...] = ()
    # Inside the text of `sh -c`, positions no longer refer to the command as it was written.
    nested: bool = False
    # The functions being run, and whether the innermost has started another process since.
    calling: tuple[str, ...] = ()
    forked: bool = False
    endless: bool = False
    # A file that a test has just found to be missing.
    missing: str = ""

    def within(self, *words: str) -> "Context":
        return replace(self, wrapped_in=(*self.wrapped_in, words))


class Walker(ABC):
    """Each method that runs something gives what it would print."""

    def __init__(self, machine: Machine, *, takes_branches: bool) -> None:
        self.machine, self.budget, self.disk = machine, Budget(), Disk(machine)
        self.functions: dict[str, Node] = {}
        self.plain = True
        # Whether a `cd` or an assignment that may not run is taken to have run, and if any was met.
        self._takes_branches, self.met_branch = takes_branches, False
        self._pipes = 0
        self._consumers: list[tuple[str, Node]] = []

    @abstractmethod
    def call(self, line: Sequence[str], scope: Scope, context: Context) -> str:
        """Runs one command whose words have been expanded."""

    def walk(self, node: Node, scope: Scope, context: Context) -> str:
        self.budget.spend(len(scope.variables))
        waiting = len(self._consumers)
        with self.budget:
            if isinstance(node, Simple):
                printed = self._simple(node, scope, context)
            else:
                inner = self._redirected(node.redirects, scope, context)
                printed = self._deliver(self._compound(node, scope, inner), context, inner)
            while len(self._consumers) > waiting:
                path, script = self._consumers.pop()
                fed = replace(context, stdin=self.disk.written.get(path, UNKNOWN))
                printed += self.walk(script, scope.copy(), fed)
        self.budget.spend(len(printed) // 8, steps=0)
        return printed

    def walk_each(self, nodes: Iterable[Node], scope: Scope, context: Context) -> str:
        printed = []
        for each in nodes:
            before = scope.copy()
            printed.append(self.walk(each, scope, context))
            # After a `cd` to a folder that is not there, the script goes on where it was.
            has_moved = isinstance(each, Simple) and scope.folder != before.folder
            if has_moved and is_concrete(scope.folder) and not self.disk.is_folder(scope.folder):
                self._may_not_have_run(scope, before)
        return "".join(printed)

    def doubt(self) -> None:
        self.plain = False

    def _compound(self, node: Compound, scope: Scope, context: Context) -> str:
        printed = []
        if _forks_without_end(node):
            self.doubt()
            context = replace(context, endless=True)
        match node.kind, node.children:
            case "pipeline", (*feeders, last):
                stdin = context.stdin
                for each in feeders:
                    piped = replace(context, stdin=stdin, destination="pipe", forked=True)
                    stdin = self.walk(each, scope.copy(), replace(piped, redirected=()))
                return self.walk(last, scope.copy(), replace(context, stdin=stdin, forked=True))
            case "chain" | "branch" | "while", children:
                start = sure = scope.copy()
                # `mkdir` seldom fails, so what follows it counts as sure too.
                unsure = 2 if _words(children[0])[:1] == ["mkdir"] else 1
                for at, each in enumerate(children):
                    if failed := _is(each, "otherwise"):
                        self._may_not_have_run(scope, start.copy())
                    path = _missing_after(children[0], failed=failed) if at == 1 else ""
                    missing = path and self.disk.locate(path, scope.folder)
                    inner = replace(context, missing=missing or context.missing)
                    printed.append(self.walk(each, scope, inner))
                    if at < unsure:
                        sure = scope.copy()
                self._may_not_have_run(scope, sure)
            case "function", (Simple([*_, title]), body):
                self.doubt()
                self.functions[bare(title)] = body
            case "for", (Simple(words), body):
                name, expander = bare(words[1]) if words[1:] else "", self._expander(scope, context)
                values = [field for word in words[1:] for field in expander.fields(word)][2:]
                # To zsh, `path` is `PATH`.
                if not name.islower() or name.endswith("path"):
                    self.doubt()
                if not context.nested:
                    texts = [text for word in words[3:] for text in tree.literals(word)]
                    context = replace(context, literals=(*context.literals, *texts))
                for value in values or scope.value_of("@").split(BREAK):
                    scope.variables[name] = value
                    printed.append(self.walk(body, scope, context))
            case "subshell" | "background", children:
                return self.walk_each(children, scope.copy(), replace(context, forked=True))
            case _, children:
                return self.walk_each(children, scope, context)
        return "".join(printed)

    def _may_not_have_run(self, scope: Scope, before: Scope) -> None:
        self.met_branch |= scope != before
        if not self._takes_branches:
            scope.folder, scope.variables = before.folder, before.variables

    def _simple(self, node: Simple, scope: Scope, context: Context) -> str:
        expander, own = self._expander(scope, context), scope
        assignments: list[str] = []
        words: list[str] = []
        texts: list[Text] = []
        for word in node.words:
            if words:
                texts += tree.literals(word)
            elif isinstance(first := word[0], Text) and _assigns(word):
                start, end = first.span
                value = Text("", False, (start + first.text.index("=") + 1, end))
                texts += [value, *tree.literals(word[1:])]
                assignments.append(expander.text(word))
                # A later assignment sees an earlier one. The command's own words see neither.
                own = scope.copy() if own is scope else own
                assign(assignments[-1], own)
                expander.scope = own
                continue
            expander.scope = scope
            if words and words[0] in DECLARATIONS and _assigns(word):
                words.append(expander.text(word))
            else:
                words += expander.fields(word)
        if not words:
            scope.variables, own = own.variables, scope
        if not context.nested:
            context = replace(context, span=node.span, literals=(*context.literals, *texts))
        context = replace(context, assignments=(*context.assignments, *assignments))
        inner = self._redirected(node.redirects, scope, context)
        printed = self._deliver(self.call(words, own, inner), context, inner)
        scope.folder = own.folder
        return printed

    def _redirected(self, redirects: Sequence[Redirect], scope: Scope, context: Context) -> Context:
        for redirect in redirects:
            expander, operator = self._expander(scope, context), redirect.operator
            if operator.startswith("<<"):
                texts = () if context.nested else tree.literals(redirect.target)
                stdin = expander.text(redirect.target) + "\n"
                context = replace(context, literals=(*context.literals, *texts))
                context = self._fed(redirect.descriptor, stdin, context)
                continue
            for target in expander.fields(redirect.target):
                context = self._opened(redirect, target, scope, context)
        return context

    def _opened(self, redirect: Redirect, target: str, scope: Scope, context: Context) -> Context:
        operator, descriptor = redirect.operator, redirect.descriptor
        if descriptor.startswith("{"):
            self.doubt()
        if operator.endswith("&") and (target.isdigit() or target == "-"):
            if descriptor == "0" or operator == "<&":
                # `0>&1` makes a command read from wherever it writes.
                opened = [each for each in context.redirected if target == "1"]
                opened = opened or [FileAccess("read", f"/dev/fd/{target}")]
                return replace(context, stdin=self.disk.content_of(opened[-1], remote=False))
            return context
        if target != "-" and (target in STANDARD_OUTPUT or target in STANDARD_INPUT):
            return context
        path = self.disk.locate(target, scope.folder)
        if operator.startswith("<"):
            access = FileAccess("read", path, redirected=True)
            content = self.disk.content_of(access, remote=context.remote)
            context = self._fed(descriptor, content, context)
            if operator == "<>":
                context = replace(
                    context, redirected=(*context.redirected, replace(access, verb="edit"))
                )
        else:
            verb: Verb = "edit" if operator.endswith(">>") else "write"
            access = FileAccess(verb, path, redirected=True, if_missing=path == context.missing)
            if descriptor in ("", "1"):
                context = replace(context, destination="file")
        self.budget.spend(len(context.redirected))
        if path == "/dev/null":
            return context
        return replace(context, redirected=(*context.redirected, access))

    def _fed(self, descriptor: str, content: str, context: Context) -> Context:
        if descriptor in ("", "0"):
            return replace(context, stdin=content)
        self.disk.written[f"/dev/fd/{descriptor}"] = content
        return context

    def _deliver(self, printed: str, outer: Context, inner: Context) -> str:
        """Puts what a command prints in the files that it was redirected to."""
        for access in inner.redirected[len(outer.redirected) :]:
            if access.verb != "read":
                self.budget.spend(len(printed), steps=0)
                self.disk.write(access, printed)
        return "" if inner.destination == "file" != outer.destination else printed

    def _expander(self, scope: Scope, context: Context) -> Expander:
        def substitute(part: tree.Substitution) -> str:
            self._pipes += 1
            path = f"/dev/fd/{62 + self._pipes}"
            if part.sign == ">":
                self._consumers.append((path, part.script))
                return path
            inner = replace(context, destination="substitution", redirected=(), assignments=())
            printed = self.walk(part.script, expander.scope.copy(), inner)
            if part.sign == "$":
                # What a program prints is only estimated, and here it becomes words of a command.
                self.doubt()
                return printed.rstrip("\n")
            self.disk.written[path] = printed
            return path

        expander = Expander(scope, self.budget, substitute, self.doubt)
        return expander


def _is(node: Node, kind: str) -> bool:
    return isinstance(node, Compound) and node.kind == kind


def _words(node: Node) -> list[str]:
    return [bare(word) for word in node.words] if isinstance(node, Simple) else []


def _missing_after(test: Node, *, failed: bool) -> str:
    match _words(test):
        case ["test" | "[" | "[[", "-e" | "-f" | "-s", path, *end] if failed and len(end) < 2:
            return path
        case ["test" | "[" | "[[", "!", "-e" | "-f" | "-s", path, *end] if (
            not failed and len(end) < 2
        ):
            return path
    return ""


def _forks_without_end(loop: Compound) -> bool:
    """A loop with no end that leaves a command running, and waits for nothing."""
    match loop.kind, loop.children:
        case "while", (test, Compound(children=body)):
            is_endless = " ".join(_words(test)) in (":", "true", "false", "[ 1 ]")
        case "for", (Simple([_, (tree.Opaque(inside),)]), Compound(children=body)):
            is_endless = bool(
                re.search(r";\s*;", "".join(each.text for each in tree.literals(inside)))
            )
        case _:
            return False
    waited_for = [_words(each)[:1] for each in body if not _is(each, "background")]
    is_quick = all(each in (["echo"], ["printf"], [":"], ["disown"]) for each in waited_for)
    return is_endless and is_quick and len(waited_for) < len(body)


def _assigns(word: Word) -> bool:
    first = word[0]
    return isinstance(first, Text) and not first.quoted and is_assignment(first.text)
