"""Every mutant of a module, by mutmut's operators and four of ours.

mutmut's own driver reaches only the inside of functions, and most of our rules are tables.
"""

import ast
import re
from difflib import SequenceMatcher
from typing import NamedTuple, get_args

import libcst as cst
from mutmut.mutation.mutators import mutation_operators

from core.guards.findings import Action

_ACTIONS = get_args(Action)


class Mutant(NamedTuple):
    path: str
    # The definition, and its changed lines before and after. It outlasts an edit elsewhere.
    name: str
    source: str
    # Whether it only changes the letters of a sentence.
    is_wording: bool


def _nudge(node):
    """mutmut adds 1, which takes any threshold out of range."""
    steps = (-0.01, 0.01) if isinstance(node, cst.Float) else (-1,)
    for step in steps:
        yield cst.parse_expression(f"({round(node.evaluated_value + step, 12)!r})")


def _swap_action(node):
    if node.evaluated_value in _ACTIONS:
        others = (action for action in _ACTIONS if action != node.evaluated_value)
        yield from (cst.SimpleString(f'"{action}"') for action in others)


def _drop_row(node):
    rows = node.elements
    if len(rows) > 1:
        for index in range(len(rows)):
            yield node.with_changes(elements=[*rows[:index], *rows[index + 1 :]])


def _is_sentence(node):
    return isinstance(node, cst.SimpleString) and " " in node.value.strip("\"', ")


def _is_table(path, node):
    """The rules write their forms and lists of words as strings. A sentence has a full stop."""
    if not path.startswith("core/commands/"):
        return False
    if isinstance(node, cst.FormattedString):
        return ";" in _text(node)
    return _is_sentence(node) and not re.fullmatch(r'(?s)"+[A-Z`].*\."+', node.value)


def _text(node):
    return cst.Module([]).code_for_node(node)


def _drop_form(node):
    """Each `;`-separated form in turn. A string with no `;` is emptied."""
    start, quote, body = re.fullmatch(r'(?s)(\w*("""|["\']))(.*)\2', _text(node)).groups()
    forms = body.split(";")
    for index in range(len(forms)):
        yield cst.parse_expression(start + ";".join(forms[:index] + forms[index + 1 :]) + quote)


_OPERATORS = [
    *((kind, operator) for kind, _, operator in mutation_operators),
    (cst.Integer | cst.Float, _nudge),
    (cst.SimpleString, _swap_action),
    (cst.Set | cst.Dict | cst.List | cst.Tuple, _drop_row),
]


def _nodes(node):
    if not isinstance(node, cst.Annotation | cst.Import | cst.ImportFrom):
        yield node
        for child in node.children:
            yield from _nodes(child)


def _defined_by(code):
    match ast.parse(code).body[0]:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _change(before, after):
    was, now = (ast.unparse(ast.parse(code)).splitlines() for code in (before, after))
    edits = [each for each in SequenceMatcher(None, was, now).get_opcodes() if each[0] != "equal"]
    old = " ".join(line for _, start, end, _, _ in edits for line in was[start:end]).split()
    new = " ".join(line for _, _, _, start, end in edits for line in now[start:end]).split()
    return f"{_excerpt(old, new)} -> {_excerpt(new, old)}"


def _excerpt(words, other, margin=2):
    """Where `words` differ from `other`, with a few on either side."""

    def shared(one, two):
        pairs = enumerate(zip(one, two, strict=False))
        return next((at for at, (a, b) in pairs if a != b), min(len(one), len(two)))

    start = shared(words, other)
    end = len(words) - shared(words[start:][::-1], other[start:][::-1])
    return " ".join(words[max(0, start - margin) : end + margin])


def mutants_of(path, source, definitions=None):
    """`definitions` names the top-level functions, classes and tables to change. None is all."""
    module = cst.parse_module(source)
    missing = set(definitions or ())
    for statement in module.body:
        before = module.code_for_node(statement)
        defined = _defined_by(before)
        if defined is None or (definitions and defined not in definitions):
            continue
        missing.discard(defined)
        seen = {before}
        for node in _nodes(statement):
            is_table = _is_table(path, node)
            is_wording = _is_sentence(node) and not is_table
            for kind, operator in [(object, _drop_form)] if is_table else _OPERATORS:
                for changed in operator(node) if isinstance(node, kind) else ():
                    after = module.code_for_node(statement.deep_replace(node, changed))
                    if after not in seen and _compiles(after):
                        seen.add(after)
                        name = f"{defined}: {_change(before, after)}"
                        yield Mutant(path, name, source.replace(before, after), is_wording)
    assert not missing, f"{path} no longer defines {missing}"


def _compiles(code):
    try:
        ast.parse(code)
    except SyntaxError:
        return False
    return True
