"""What an agent host may do under standing consent. This is all that runs while Jev is off."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from returns.result import Failure, Result

from core.gate import policy
from core.gate.policy import Grant, Intent
from core.reasons import Refusal, recover
from core.settings import JevSettings, Settings
from core.settings.source import OWN_FILE, SettingsSource
from shell.settings import config_file
from shell.settings.config_file import Config
from shell.settings.overrides import active_override


class EnabledGuards(Struct, frozen=True):
    """Read to skip needless work. Each call is still authorized on its own."""

    # What is switched on, with its grant or the permission that it lacks.
    on: dict[str, Result[Grant, Refusal]]
    settings: Settings
    # Set when the settings are invalid and Jev may be on. `settings` is then what could be read.
    fault: Refusal | None = None
    source: SettingsSource = OWN_FILE

    @property
    def jev(self) -> JevSettings:
        return self.settings.jev

    @property
    def has_work(self) -> bool:
        return bool(self.on or self.fault)

    def find_secret(self, paths: Sequence[str]) -> str | None:
        from shell.pipeline.paths import find_secret

        return find_secret(self.settings, paths)


def standing_intent(capability: str) -> Intent:
    return Intent(capability, mode="standing")


def load_enabled_guards(config: Config, capabilities: Iterable[str]) -> EnabledGuards:
    loaded = config_file.load(config)
    configured = loaded.settings
    if active_override():
        return EnabledGuards({}, configured.value_or(Settings()))

    def authorized(settings: Settings) -> EnabledGuards:
        chosen = (name for name in capabilities if name in settings.jev.capabilities)
        grants = {
            name: policy.authorize(configured, standing_intent(name), None) for name in chosen
        }
        return EnabledGuards(
            {name: each for name, each in grants.items() if _is_on(each)},
            settings,
            source=loaded.source,
        )

    def salvaged(fault: Refusal) -> EnabledGuards:
        readable = config_file.salvaged(config)
        if not readable.jev.enabled and readable.jev.capabilities:
            return EnabledGuards({}, readable)
        chosen = (name for name in capabilities if name in readable.jev.capabilities)
        return EnabledGuards(dict.fromkeys(chosen, Failure(fault)), readable, fault)

    return recover(configured.map(authorized), salvaged)


def _is_on(grant: Result[Grant, Refusal]) -> bool:
    return recover(grant.map(lambda _: True), policy.was_requested)


def offers_judge(config: Config) -> bool:
    return "judge" in load_enabled_guards(config, ["judge"]).on
