"""The questions of `setup`. A flag answers each, and with no flag and no terminal it is no."""

import os
from argparse import Namespace
from collections.abc import Sequence

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.catalog import CATALOG, GUARDS
from core.gate.key import ApiKey, parse_key
from core.install.review import Installation
from core.reasons import Refusal, require
from core.settings import Settings
from core.settings.setup import sending
from shell.cli import prompts
from shell.cli.screen import Screen
from shell.settings import config_file, overrides, stored_key

EVERY_HOST = "all"
_UNCHANGED = "Nothing was changed."


class Answers(Struct, frozen=True):
    hosts: Sequence[str]
    # One to store.
    key: ApiKey | None
    # Whether the guards will have one, stored or not.
    has_key: bool
    # The guards that may send from now on, besides those that already do.
    agreed: Sequence[str]


def _stop(why: str) -> Refusal:
    return Refusal("invalid_input", f"{why} {_UNCHANGED}")


class Questions:
    """They change nothing. Without a `screen`, only the flags answer."""

    def __init__(self, flags: Namespace, settings: Settings, screen: Screen | None) -> None:
        self._flags, self._settings, self._screen = flags, settings, screen
        self._path = config_file.path_of(flags.config)
        self._is_switched_off = flags.config is None and overrides.user_has_disabled()

    def ask(self, found: Sequence[Installation]) -> Result[Answers, Refusal]:
        """It raises EOFError if the user ends the input."""
        flags = self._flags
        unpermitted = _stop("--allow-export needs --allow-api too, which permits API calls.")
        is_permitted = flags.allow_api or self._settings.llm_allow_api
        return Result.do(
            Answers(hosts, key, has_key, self._consents() if has_key else ())
            for _ in require(is_permitted or not flags.allow_export, unpermitted)
            for _ in self._turn_on()
            for hosts in self._hosts(found)
            for key in self._key()
            for has_key in Success(key is not None or self._has_key())
        )

    def _say(self, *paragraphs: str) -> None:
        if self._screen:
            for paragraph in paragraphs:
                self._screen.line(paragraph)

    def _confirm(self, question: str) -> bool:
        return self._screen is not None and prompts.confirm(question)

    def _turn_on(self) -> Result[None, Refusal]:
        jev = self._settings.jev
        is_paused = self._is_switched_off or (jev.capabilities and not jev.enabled)
        if self._flags.turn_on or not is_paused:
            return Success(None)
        self._say(
            "Jev has been switched off, and `anvil-jev enable` would resume it as it was. If you "
            "go on here, none of the capabilities or consents that you had will be kept."
        )
        if self._is_switched_off:
            self._say("Programs that have settings of their own could then use Jev again.")
        why = "Jev is switched off. Resume it with `anvil-jev enable`, or add --turn-on."
        return require(self._confirm("Turn it on afresh?"), _stop(why))

    def _hosts(self, found: Sequence[Installation]) -> Result[list[str], Refusal]:
        named, here = self._flags.host, [each for each in found if each.found or each.installed]
        if named:
            every = [each.host for each in here] if EVERY_HOST in named else []
            chosen = [each.host for each in found if each.host in (*named, *every)]
        else:
            chosen = [each.host for each in here if self._wants(each)]
        if chosen:
            return Success(chosen)
        if not here:
            names = ", ".join(each.host for each in found)
            return Failure(_stop(f"No agent host was found. Name one with --host: {names}."))
        if self._screen:
            return Failure(
                _stop("No host was chosen. Answer y to each agent that you want to guard.")
            )
        options = " ".join(f"--host {each.host}" for each in here)
        return Failure(_stop(f"No question can be asked here, so name the hosts: {options}."))

    def _wants(self, host: Installation) -> bool:
        if host.settings is None:
            return self._confirm(f"Guard {host.title}?")
        if host.settings.from_here != self._path:
            self._say(f"{host.title} is connected to other settings, in {host.settings.from_here}.")
            return self._confirm(f"Have it use {self._path} instead?")
        self._say(f"{host.title} is already connected.")
        return self._screen is not None

    def _has_key(self) -> bool:
        if named := stored_key.named_in(self._path):
            return os.path.isfile(named)
        return bool(os.environ.get(self._settings.jev.api_key_env))

    def _key(self) -> Result[ApiKey | None, Refusal]:
        variable, source = self._settings.jev.api_key_env, self._flags.key_from
        self._show_what_is_sent()
        if not source and os.environ.get(variable) and not self._settings.jev.api_key_file:
            self._say(f"A host started from a desktop launcher cannot see ${variable}.")
            source = "env" if self._confirm("Store that key where only you can read it?") else None
        if source == "env":
            return parse_key(os.environ.get(variable, ""), f"the variable {variable}")
        if source == "stdin":
            return prompts.read_key("Your TypeSafe API key (not shown): ")
        return self._typed_key() if self._screen and not self._has_key() else Success(None)

    def _typed_key(self) -> Result[ApiKey | None, Refusal]:
        def again(why: Refusal) -> Result[ApiKey | None, Refusal]:
            if why.reason == "missing_credentials":
                return Success(None)
            self._say(why.detail)
            return self._typed_key()

        prompt = "Paste a key to store (not shown), or press Enter to use only the rules: "
        typed: Result[ApiKey | None, Refusal] = prompts.read_key(prompt)
        return typed.lash(again)

    def _show_what_is_sent(self) -> None:
        if self._screen is None:
            return
        self._say(
            "",
            "The rules run on this machine, and send nothing. These guards can also ask Jev, a "
            f"model in TypeSafe's cloud, if you have an API key from {prompts.KEY_SITE}:",
            "",
        )
        for name in GUARDS:
            self._screen.line((name, "strong"), f": {CATALOG[name].purpose}", indent=2)
            self._screen.line((f"It sends {CATALOG[name].sends}.", "caution"), indent=4)
        self._say("")

    def _consents(self) -> Sequence[str]:
        if self._flags.allow_export:
            return [*self._flags.allow_export]
        standing = [] if self._is_switched_off else sending(self._settings)
        if undecided := [name for name in GUARDS if name not in standing]:
            self._say(
                "",
                "A guard that you allow sends from now on, without asking. Known secrets are "
                "masked first, and what is sent cannot be recalled.",
            )
        return [name for name in undecided if self._confirm(f"Let {name} send to TypeSafe?")]
