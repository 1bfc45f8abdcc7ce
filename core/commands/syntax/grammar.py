"""Arranges simple commands into pipelines, lists, loops and functions, with tree-sitter-bash."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Final

from core.commands.budget import MOST_TOKENS, Budget, malformed, too_large
from core.commands.syntax.tree import Compound, Kind, Node, Redirect, Simple

if TYPE_CHECKING:
    import tree_sitter

# How a command is written in the outline, by its role. `x` stands for the command.
_SPELLINGS: Final = {"for": "for x", "case": "case x in", "pattern": "x )", "function": "x ( )"}
_OPERATORS: Final = {"|&": "|", ";&": ";;", ";;&": ";;"}
_STARTS_COMPOUND = frozenset(("(", "{", "if", "while", "until", "for x", "case x in"))
_ENDS_COMPOUND = frozenset((")", "}", "fi", "done", "esac"))
_KINDS: Final[Mapping[str, Kind]] = {
    "program": "sequence",
    "compound_statement": "sequence",
    "do_group": "sequence",
    "elif_clause": "otherwise",
    "else_clause": "otherwise",
    "case_item": "otherwise",
    "list": "chain",
    "pipeline": "pipeline",
    "subshell": "subshell",
    "if_statement": "branch",
    "case_statement": "branch",
    "while_statement": "while",
    "for_statement": "for",
    "function_definition": "function",
}


@cache
def _language() -> "tree_sitter.Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


class Outline:
    """A script on one line, with each simple command written as `x`."""

    def __init__(self) -> None:
        self.expects_pattern = False
        # Every simple command that was begun, for when they cannot be arranged.
        self.begun: list[Simple] = []
        self._tokens: list[str] = []
        self._length = self._open = 0
        self._commands: dict[int, Simple] = {}
        # By where the compound command that they follow ends.
        self._redirects: dict[int, list[Redirect]] = {}

    def add(self, token: str) -> None:
        if len(self._tokens) >= MOST_TOKENS:
            raise too_large(f"has more than {MOST_TOKENS:,} commands and operators")
        token = _OPERATORS.get(token, token)
        if token in _ENDS_COMPOUND or token in ("then", "do", "else", "elif"):
            self._end_compound()
        self._tokens.append(token)
        self._length += len(token) + 1
        self._open += (token in _STARTS_COMPOUND) - (token in _ENDS_COMPOUND)
        self.expects_pattern = token in (";;", "case x in")

    def add_command(self, command: Simple, role: str) -> None:
        if not command.words and self._last() in _ENDS_COMPOUND:
            self._redirects[self._length - 1] = command.redirects
            return
        if not command.words and self._last() == "x":
            # Only `[[ ... ]]` ends before its redirections.
            self._commands[self._length - 2].redirects += command.redirects
            return
        spelling = _SPELLINGS.get(role, "x")
        self._commands[self._length + spelling.index("x")] = command
        self.add(spelling)

    def end_line(self) -> bool:
        """Whether a shell would now run what it has, before it reads on."""
        if self._last() in ("x", "for x") or self._last() in _ENDS_COMPOUND:
            self.add(";")
        return self._open <= 0 and self._last() in (";", "&")

    def arranged(self, budget: Budget) -> Node:
        # A lone command has nothing to arrange, and so need not wait for the import.
        if self._tokens in ([], ["x"], ["x", ";"]):
            return self._commands.get(0) or Compound("sequence", ())
        import tree_sitter

        source = " ".join((*self._tokens, ""))
        root = tree_sitter.Parser(_language()).parse(source.encode()).root_node
        if root.has_error:
            raise malformed("an operator or reserved word is out of place")
        tree = self._converted(root, source, budget)
        if self._commands or self._redirects:
            raise malformed("a command is out of place")
        return tree

    def _last(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _end_compound(self) -> None:
        """bash needs no `;` in `if (a) then`, and tree-sitter does."""
        if self._last() in _ENDS_COMPOUND or self._last() == "for x":
            self._tokens.append(";")
            self._length += 2

    def _converted(self, node: "tree_sitter.Node", source: str, budget: Budget) -> Node:
        kind = _KINDS.get(node.type)
        if kind is None:
            if node.end_byte - node.start_byte > 1 or node.start_byte not in self._commands:
                raise malformed("a reserved word is out of place")
            return self._commands.pop(node.start_byte)
        is_closed = kind not in ("chain", "pipeline", "function") and node.type != "program"
        redirects = self._redirects.pop(node.end_byte, ()) if is_closed else ()
        children, waiting = [], node.named_children[::-1]
        with budget:
            while waiting:
                child = waiting.pop()
                # A long list or pipeline is as deep as it is long, until it is flattened.
                if child.type == node.type and kind in ("chain", "pipeline"):
                    waiting += child.named_children[::-1]
                    continue
                children.append(self._converted(child, source, budget))
                if source.startswith(" & ", child.end_byte):
                    children[-1] = Compound("background", (children[-1],))
                if kind == "chain" and source.endswith("|| ", 0, child.start_byte):
                    children[-1] = Compound("otherwise", (children[-1],))
        return Compound(kind, tuple(children), tuple(redirects))
