"""Sums up what the guard would have done with past calls, in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Final

from msgspec import Struct

from core.guards.findings import Action, stops
from core.history.stats import Proportion

MOST_EXAMPLES: Final = 3
# For a call that is stopped by no rule, such as one that is too long to judge.
NO_RULE: Final = "(no rule)"
# Each try at a new example masks a call, so a rule that meets one command for ever stops trying.
_MOST_TRIES: Final = 50


class Example(Struct, frozen=True):
    # One line, with certain secrets masked and without a secret source's content.
    text: str
    host: str
    cwd: str
    at: str
    transcript: str


class Group(Struct):
    calls: int = 0
    examples: list[Example] = []

    def add(self, example: Callable[[], Example]) -> None:
        self.calls += 1
        if len(self.examples) < MOST_EXAMPLES and self.calls <= _MOST_TRIES:
            new = example()
            if all(new.text != each.text for each in self.examples):
                self.examples.append(new)


class Shares(Struct, frozen=True):
    stopped: Proportion
    sent: Proportion


class Replayed(Struct, frozen=True, kw_only=True):
    # Those that the guard looks at. Every share is of these.
    calls: int
    unguarded_calls: int
    stopped: Proportion
    sent: Proportion
    tools: Mapping[str, Shares]
    # The most frequent first. A call can match several.
    rules: Mapping[str, Group]


class ReplayBuilder:
    def __init__(self) -> None:
        self.unguarded = 0
        self._calls: Counter[str] = Counter()
        self._stopped: Counter[str] = Counter()
        self._sent: Counter[str] = Counter()
        self._rules: dict[str, Group] = defaultdict(Group)

    def add(
        self,
        tool: str,
        action: Action,
        rules: Collection[str],
        example: Callable[[], Example],
        *,
        sends: bool,
    ) -> None:
        self._calls[tool] += 1
        self._sent[tool] += sends
        if stops(action):
            self._stopped[tool] += 1
            for rule in rules or (NO_RULE,):
                self._rules[rule].add(example)

    def replayed(self) -> Replayed:
        calls = self._calls.total()
        return Replayed(
            calls=calls,
            unguarded_calls=self.unguarded,
            stopped=Proportion(self._stopped.total(), calls),
            sent=Proportion(self._sent.total(), calls),
            tools={
                tool: Shares(Proportion(self._stopped[tool], of), Proportion(self._sent[tool], of))
                for tool, of in self._calls.most_common()
            },
            rules=dict(sorted(self._rules.items(), key=lambda each: (-each[1].calls, each[0]))),
        )
