"""Rewrites msgspec's errors, which echo values and keys, from the type's own description."""

import re

import msgspec
from msgspec import inspect

_LOCATION = re.compile(r" - at (?:`key` in )?`\$([\w.\[\]]*)`\Z")
_STEP = re.compile(r"\.(\w+)|\[(\d{1,7}|\.\.\.)\]")
_MISSING = re.compile(r"Object missing required field `(\w+)`")
# Only a name made of words is repeated. Anything else could be a secret in the wrong place.
_WORDS = r"[A-Za-z][a-z]{0,15}(?:[_.-][A-Za-z][a-z]{0,15}|[A-Z][a-z]{1,15}){0,3}\d?"
_UNKNOWN = re.compile(rf"Object contains unknown field `({_WORDS})`(?: - at `[^`]*`)?\Z")
_PLAIN_TYPES: dict[type[inspect.Type], str] = {
    inspect.BoolType: "true or false",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.StrType: "text",
    inspect.NoneType: "null",
    inspect.DictType: "an object",
    inspect.ListType: "a list",
    inspect.VarTupleType: "a list",
}


def is_quotable(key: str) -> bool:
    return bool(re.fullmatch(_WORDS, key))


def explain(error: msgspec.ValidationError, shape: type, name: str, *, broken_rule: str) -> str:
    message = str(error)
    location = _LOCATION.search(message)
    path, expected = _follow(inspect.type_info(shape), location[1] if location else "")
    path = (name + path).removeprefix(".")
    subject = f"`{path}`" if path else "The input"
    if broken_rule:
        return f"{subject} {broken_rule}."
    if missing := _MISSING.match(message):
        return f"{subject} lacks the field `{missing[1]}`."
    if message.startswith("Object contains unknown field"):
        unknown = _UNKNOWN.match(message)
        which = f" `{unknown[1]}`" if unknown else ""
        return f"{subject} has an unknown key{which}. It must be {_describe(expected)}."
    return f"{subject} must be {_describe(expected)}."


def _follow(node: inspect.Type, location: str) -> tuple[str, inspect.Type]:
    """Walk as far as the type bears the location out, since a key of the input can imitate one."""
    path = ""
    for step in _STEP.finditer(location):
        child = _child(node, step[1])
        if child is None:
            break
        path, node = path + step[0], child
    return path, node


def _child(node: inspect.Type, field: str | None) -> inspect.Type | None:
    match node:
        case inspect.Metadata(type=inner):
            return _child(inner, field)
        case inspect.UnionType(types=members):
            return next(filter(None, (_child(member, field) for member in members)), None)
        case inspect.StructType(fields=fields):
            return next((each.type for each in fields if each.encode_name == field), None)
        case inspect.CollectionType(item_type=item) | inspect.DictType(value_type=item):
            return item if field is None else None
    return None


def _describe(node: inspect.Type) -> str:
    match node:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.Metadata(type=inner):
            return _describe(inner)
        case inspect.UnionType(types=members):
            *others, last = dict.fromkeys(map(_describe, members))
            return f"{', '.join(others)}, or {last}" if others else last
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(map(str, values))
        case inspect.StructType(fields=fields, tag_field=tag):
            keys = list(filter(None, (tag, *(each.encode_name for each in fields))))
            return f"an object with the key{'s' * (len(keys) > 1)} {', '.join(keys)}"
    return _PLAIN_TYPES.get(type(node), "a JSON value")
