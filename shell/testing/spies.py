"""Effects that record their calls, so that a test can show what was not touched."""

from collections.abc import Callable
from typing import Generic, NoReturn, ParamSpec, TypeVar

from returns.result import Result

from core.gate.key import ApiKey, parse_key
from core.gate.policy import KeyPermission
from core.reasons import Refusal
from shell.effects import CredentialReader, Effects, Transport
from shell.testing.provider import ScriptedProvider

P = ParamSpec("P")
R = TypeVar("R")


class Spy(Generic[P, R]):
    """Records the positional arguments of each call, then passes it on."""

    def __init__(self, effect: Callable[P, R]) -> None:
        self._effect = effect
        self.calls: list[tuple[object, ...]] = []

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        self.calls.append(args)
        return self._effect(*args, **kwargs)


def _refuse(*_: object) -> NoReturn:
    raise AssertionError("this effect must not be used")


class Spies:
    """A spy on each effect. Pass `.effects` to a call, then look at `.counts`.

    The key is a dummy, files are really read, and no name is looked up. With `hostile`, every
    effect raises.
    """

    def __init__(
        self,
        provider: Transport | None = None,
        *,
        key: str = "dummy-key-of-a-spy",
        hostile: bool = False,
    ) -> None:
        def read_key(_: KeyPermission) -> Result[ApiKey, Refusal]:
            return parse_key(key, "the credential spy")

        credentials: CredentialReader = read_key
        self.credentials = Spy(_refuse if hostile else credentials)
        self.sources = Spy(_refuse if hostile else Effects().sources)
        self.resolver = Spy(_refuse)
        self.transport = Spy(_refuse if hostile else provider or ScriptedProvider())
        self.effects = Effects(
            credentials=self.credentials,
            sources=self.sources,
            resolver=self.resolver,
            transport=self.transport,
        )

    @property
    def counts(self) -> dict[str, int]:
        names = ("credentials", "sources", "resolver", "transport")
        return {name: len(getattr(self, name).calls) for name in names}

    @property
    def untouched(self) -> bool:
        return not any(self.counts.values())
