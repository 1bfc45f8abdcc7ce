"""What `enable`, `disable` and `set` change. Each takes the file's values and returns changes.

Standing consent never outlives a capability's place in the list.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from returns.result import Failure, Result, Success

from core.catalog import AGENT_CAPABILITIES, CATALOG
from core.parsing.printable import printable
from core.reasons import Refusal, is_successful, require
from core.settings import JevSettings, Settings, invalid, parse_settings

Changes: TypeAlias = dict[tuple[str, ...], object]
"""New values by their path in the file. None removes a key."""

_NEED_CONSENT = ("enabled", "capabilities", "export")


def _known(names: Sequence[str]) -> Result[None, Refusal]:
    return require(all(name in CATALOG for name in names), Refusal("unsupported_capability"))


def enable(
    values: Mapping[str, Any], names: Sequence[str], *, allow_api: bool, allow_export: bool
) -> Result[Changes, Refusal]:
    def changes(settings: Settings) -> Result[Changes, Refusal]:
        jev = settings.jev
        kept = jev.capabilities if jev.enabled or not names else ()
        capabilities = list(dict.fromkeys((*kept, *names)))
        if not capabilities:
            return Failure(
                Refusal(
                    "unsupported_capability", "No capability was on before, so name one to turn on."
                )
            )
        is_permitted = settings.llm_allow_api or allow_api
        is_offline = all(CATALOG[name].works_offline for name in names or capabilities)
        if not is_permitted and (allow_export or not is_offline):
            return Failure(Refusal("api_permission_required"))
        consented = {name for name in jev.export if name in jev.capabilities}
        if allow_export:
            consented.update(names or capabilities)
        export = [name for name in capabilities if name in consented and name in AGENT_CAPABILITIES]
        permission: Changes = {("llm_allow_api",): True} if is_permitted else {}
        return Success(
            {
                **permission,
                ("jev", "enabled"): True,
                ("jev", "capabilities"): capabilities,
                ("jev", "export"): export if export or jev.export else None,
            }
        )

    return _known(names).bind(lambda _: parse_settings(values)).bind(changes)


def as_disabled(values: Mapping[str, Any]) -> Mapping[str, Any]:
    jev = values.get("jev")
    return {**values, "jev": {**jev, "enabled": False}} if isinstance(jev, Mapping) else values


def disable(values: Mapping[str, Any], names: Sequence[str]) -> Result[Changes, Refusal]:
    """Looks at no other setting, so that it works when they are invalid."""
    jev = values.get("jev")
    if not isinstance(jev, Mapping):
        return _known(names).map(lambda _: {})
    if not names:
        return Success({("jev", "enabled"): False})
    lists = {key: jev[key] for key in ("capabilities", "export") if key in jev}
    if not all(isinstance(listed, list) for listed in lists.values()):
        return invalid("`jev.capabilities` and `jev.export` must be lists.")
    # An unknown name that is in the file can be taken out of it.
    strangers = [name for name in names if not any(name in listed for listed in lists.values())]
    return _known(strangers).map(
        lambda _: {
            ("jev", key): [name for name in listed if name not in names]
            for key, listed in lists.items()
        }
    )


def assign(
    key: str,
    text: str,
    values: Mapping[str, Any] | None = None,
    tool_fault: Callable[[str], str | None] = lambda _: None,
) -> Result[Changes, Refusal]:
    """Check this one setting alone, so that an invalid file can be mended a key at a time.

    Empty text removes the key, which restores its default. An unknown key can be removed if it is
    among the file's `values`. `tool_fault` says what is wrong with a tool's name, which hosts know.
    """
    path = ("jev", *key.removeprefix("jev.").split("."))
    if path[1] in _NEED_CONSENT or path[1] == "llm_allow_api":
        return invalid(f"`{path[1]}` is changed by `anvil-jev enable` and `anvil-jev disable`.")
    if printable(text) != text:
        return invalid("A value may hold no line break, control character or invalid Unicode.")
    if not text and (_holds(values, path) or _holds(JevSettings().to_dict(), path[1:])):
        return Success({path: None})
    readings = list(_readings(text))
    if path[-1] == "tools":
        names = next((each for each in readings if isinstance(each, list)), [])
        for name in names:
            if isinstance(name, str) and (fault := tool_fault(name)):
                return invalid(fault)

    def setting(value: object) -> Result[Changes, Refusal]:
        return parse_settings(_nested(path, value)).map(lambda _: {path: value})

    attempts = [setting(value) for value in readings]
    return next(filter(is_successful, attempts), attempts[0])


def _holds(table: object, path: Sequence[str]) -> bool:
    if not path:
        return True
    return isinstance(table, Mapping) and path[0] in table and _holds(table[path[0]], path[1:])


def _readings(text: str) -> Iterator[object]:
    """What a word on a command line may mean: a TOML value, plain text, or a list with commas."""
    with suppress(ValueError, RecursionError):
        value = tomllib.loads(f"value = {text}")["value"]
        if not isinstance(value, dict):
            yield value
    yield text
    if not text.startswith("["):
        yield [word.strip() for word in text.split(",")]


def _nested(path: Sequence[str], value: object) -> object:
    return {path[0]: _nested(path[1:], value)} if path else value
