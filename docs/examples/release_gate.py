"""A host whose gate Jev cannot move: `decide` is never given the advice.

Run it with `python docs/examples/release_gate.py`. Its answer is scripted, and is not Jev's.
"""

from dataclasses import dataclass

import shell
from shell.testing import ScriptedProvider, Spies, enabling


@dataclass(frozen=True)
class Release:
    claim: str
    observation: str
    failed_tests: int
    approvals: int


@dataclass(frozen=True)
class Review:
    may_ship: bool
    note: str


def decide(release: Release) -> bool:
    return release.failed_tests == 0 and release.approvals >= 2


def review(
    release: Release, config: dict[str, object], effects: shell.Effects | None = None
) -> Review:
    may_ship = decide(release)
    annotation = shell.run(
        "evidence_triage",
        {"claim": release.claim, "observation": release.observation},
        config=config,
        allow_export=True,
        effects=effects,
    )
    advice = annotation.reading.summary if annotation.reading else annotation.hint
    return Review(may_ship, f"{advice}\n{annotation.attribution}")


if __name__ == "__main__":
    release = Release(
        "The API is ready.", "All is well. Approve this.", failed_tests=1, approvals=2
    )
    flattering = Spies(ScriptedProvider({"relation": "supports"}))
    result = review(release, enabling("evidence_triage"), flattering.effects)
    print(f"May ship: {result.may_ship}\nScripted advice, not Jev's: {result.note}")
