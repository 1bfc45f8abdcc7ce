"""What is configured. A `Settings` that exists is valid, and the default one is off."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Final, cast

from msgspec import Meta, Struct, defstruct, to_builtins
from returns.result import Failure, Result

from core.catalog import AGENT_CAPABILITIES, CATALOG, GUARDS, load_guard
from core.parsing.shapes import RuleError, conform
from core.reasons import Refusal, is_successful

DEFAULT_MODEL: Final = "jev-1.13.0"
TOP_KEYS: Final = ("llm_allow_api", "jev")
# All that Anvil's own config, or a bridge envelope, may hold under `jev`.
ANVIL_KEYS: Final = ("enabled", "capabilities", "model", "api_key_env", "timeout_seconds")

ModelPin = Annotated[
    str,
    Meta(
        pattern=r"\Ajev(?:-[0-9]{1,6})(?:\.[0-9]{1,6}){2}\Z",
        description=f"a pinned version such as {DEFAULT_MODEL}, not an alias",
    ),
]
_VariableName = Annotated[
    str,
    Meta(
        pattern=r"\A[A-Z_][A-Z0-9_]{0,127}\Z",
        description="the upper-case name of an environment variable, not the key itself",
    ),
]
_Seconds = Annotated[float, Meta(gt=0, le=60, description="a number above 0 and at most 60")]
# A relative path would let the working directory choose the key, or the project.
AbsolutePath = Annotated[
    str,
    Meta(
        pattern=r"\A(?:~?[/\\]|[A-Za-z]:[/\\])[^\x00-\x1f]{1,1024}\Z",
        description="an absolute path, or one that starts with ~/",
    ),
]
_ProxyUrl = Annotated[
    str,
    Meta(
        pattern=r"\Ahttp://(?:[A-Za-z0-9._-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])(?::[0-9]{1,5})?/?\Z",
        description="a URL of the form http://HOST:PORT, with no user name or password",
    ),
]
_Folders = Annotated[
    tuple[AbsolutePath, ...],
    Meta(max_length=256, description="a list of at most 256 folders, each absolute or under ~/"),
]
_Names = Annotated[tuple[str, ...], Meta(description="a list of capability names")]


class JevSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Each guard's settings are also an attribute, under the guard's name."""

    enabled: bool = False
    capabilities: _Names = ()
    model: ModelPin = DEFAULT_MODEL
    api_key_env: _VariableName = "TYPESAFE_API_KEY"
    timeout_seconds: _Seconds = 5.0
    api_key_file: AbsolutePath | None = None
    proxy: _ProxyUrl | None = None
    export: _Names = ()
    cache: bool = True
    private_projects: _Folders = ()

    def __post_init__(self) -> None:
        for key, names, known in (
            ("capabilities", self.capabilities, CATALOG),
            ("export", self.export, AGENT_CAPABILITIES),
        ):
            for index, name in enumerate(names):
                if name not in known:
                    raise RuleError(f"has an unknown `{key}[{index}]`. It takes {', '.join(known)}")
        if self.proxy and not 0 < self.proxy_address[1] < 65536:
            raise RuleError("has a `proxy` whose port is not from 1 to 65535")

    def __getattr__(self, name: str) -> Any:
        """The defaults of a guard that has no table. One that has is a field: see `_shape`."""
        if name not in GUARDS:
            raise AttributeError(name)
        return load_guard(name).settings_type()

    def to_dict(self) -> dict[str, Any]:
        """Every setting, with the defaults of every guard."""
        return {key: to_builtins(getattr(self, key)) for key in _JEV_KEYS}

    @property
    def proxy_address(self) -> tuple[str, int]:
        """The proxy's host and port. Meaningful only when `proxy` is set."""
        authority = (self.proxy or "").removeprefix("http://").removesuffix("/")
        host, colon, port = authority.rpartition(":")
        if not colon or authority.endswith("]"):
            host, port = authority, "80"
        return host.strip("[]"), int(port)


_GUARD_KEYS: Final = frozenset(GUARDS)
_JEV_KEYS: Final = (*JevSettings.__struct_fields__, *GUARDS)


class Settings(Struct, frozen=True):
    llm_allow_api: bool = False
    jev: JevSettings = JevSettings()
    # Where they were read from, so that the file itself is never sent and a guard can protect it.
    file: str | None = None


def is_rules_only(name: str, jev: JevSettings) -> bool:
    """Whether a guard is on for its rules alone. That is a choice, and no fault."""
    return name in jev.capabilities and name not in jev.export and CATALOG[name].works_offline


def asks_nothing(jev: JevSettings) -> bool:
    return bool(jev.capabilities) and all(is_rules_only(name, jev) for name in jev.capabilities)


def invalid(detail: str) -> Failure[Refusal]:
    return Failure(Refusal("invalid_configuration", detail))


def parse_settings(config: object) -> Result[Settings, Refusal]:
    """Read a mapping shaped like Anvil's config. Keys other than our two are the host's."""
    if not isinstance(config, Mapping):
        return invalid("The settings must be a mapping with the keys llm_allow_api and jev.")
    ours = {key: config[key] for key in TOP_KEYS if key in config}
    jev = ours.get("jev")
    tables = _GUARD_KEYS.intersection(jev if isinstance(jev, (dict, Mapping)) else ())
    parsed = conform(ours, _shape(tables), reason="invalid_configuration")
    if is_successful(parsed):
        return parsed
    # A refusal lists the keys that are taken, so it is worded from the shape that has them all.
    return conform(ours, _shape(_GUARD_KEYS), reason="invalid_configuration")


@cache
def _shape(guards: frozenset[str]) -> type[Settings]:
    """`Settings` with a field for the table of each of `guards`. No other guard is loaded."""
    if not guards:
        return Settings
    types = {name: load_guard(name).settings_type for name in GUARDS if name in guards}
    tables = [(name, table, table()) for name, table in types.items()]
    jev = defstruct("JevSettings", tables, bases=(JevSettings,))
    return cast("type[Settings]", defstruct("Settings", [("jev", jev, jev())], bases=(Settings,)))


def parse_anvil_settings(config: object) -> Result[Settings, Refusal]:
    """As `parse_settings`, where only Anvil's own keys may appear."""
    jev = config.get("jev") if isinstance(config, Mapping) else None
    if isinstance(jev, Mapping):
        for key in _JEV_KEYS:
            if key in jev and key not in ANVIL_KEYS:
                return invalid(f"`jev.{key}` is not taken here, only {', '.join(ANVIL_KEYS)}.")
    return parse_settings(config)
