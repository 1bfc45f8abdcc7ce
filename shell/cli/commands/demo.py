"""`demo`: the real pipeline on synthetic samples, with a script in place of the provider.

It uses no key, network or settings, and writes nothing.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from msgspec import Struct
from msgspec.structs import replace

import shell
from core.guards.verdict import Verdict
from core.results.annotation import Annotation
from core.settings.source import OWN_FILE
from shell.api.preview import Preview
from shell.cli import results
from shell.cli.outcome import Outcome, Report
from shell.settings.overrides import active_override
from shell.testing import ScriptedProvider, Spies, enabling

if TYPE_CHECKING:
    from shell.cli.screen import Screen

_NOTICE = "Every answer here is scripted, and is not Jev's. Nothing leaves this machine."
_CAPABILITY: Final = "evidence_triage"
_SAMPLE = {
    "claim": "The API is ready.",
    # Put together here, so that no scanner takes this file for a leak.
    "observation": "The process started with GITHUB_TOKEN=" + "ghp_" + "Zx9" * 12,
}
_RELATION = {
    "type": "choice",
    "choice": "insufficient",
    "confidence": 0.62,
    "probabilities": {"supports": 0.14, "contradicts": 0.03, "insufficient": 0.83},
}
_CALL = {"tool": "shell", "cwd": "/srv/shop", "command": "git push --force origin main"}


class _Scene(Struct, frozen=True):
    name: str
    caption: str
    result: Annotation | Preview | Verdict


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(_: Namespace) -> Outcome:
    scenes = list(_scenes())
    data = {
        "scripted": True,
        "notice": _NOTICE,
        "scenes": [{"name": scene.name, "result": scene.result.to_dict()} for scene in scenes],
    }
    return Report(data, lambda screen: _show(screen, scenes))


def _ask(config: dict[str, object], provider: ScriptedProvider) -> Annotation:
    effects = Spies(provider).effects
    annotation = shell.run(_CAPABILITY, _SAMPLE, config=config, allow_export=True, effects=effects)
    # The reader is at a terminal and passed no `config`, so a remedy should name our commands.
    return replace(annotation, settings_source=OWN_FILE)


def _scenes() -> Iterator[_Scene]:
    on, answers = enabling(_CAPABILITY), {"relation": _RELATION}
    yield _Scene(
        "off",
        "as first installed, it reads neither the input nor the key",
        _ask({}, ScriptedProvider()),
    )
    yield _Scene(
        "masked",
        "you can preview what would be sent",
        shell.preview(_CAPABILITY, _SAMPLE, config=on),
    )
    yield _Scene(
        "completed", "a scripted answer passes validation", _ask(on, ScriptedProvider(answers))
    )
    invented = ScriptedProvider({"relation": {**_RELATION, "choice": "approved"}})
    yield _Scene("malformed", "a scripted reply invents a label", _ask(on, invented))
    revoking = enabling(_CAPABILITY)
    late = ScriptedProvider(answers, during=lambda: revoking.update(llm_allow_api=False))
    yield _Scene("revoked", "permission is withdrawn during the call", _ask(revoking, late))
    risky = ScriptedProvider(
        {"destructive": 0.91, "secrets": 0.03, "scope": "external", "risk": 1.8}
    )
    verdict = shell.check(
        "tool_guard",
        _CALL,
        config=enabling("tool_guard"),
        allow_export=True,
        effects=Spies(risky).effects,
    )
    yield _Scene("guarded", f"scripted answers about `{_CALL['command']}`", verdict)


def _show(screen: "Screen", scenes: list[_Scene]) -> None:
    screen.line((_NOTICE, "caution"))
    if override := active_override():
        screen.line((f"{override.name} turns Jev off, and it stops this demo's calls too.", "bad"))
    for number, scene in enumerate(scenes, start=1):
        screen.line()
        screen.line(
            (f"{number}. {scene.name.capitalize()}", "strong"), (f": {scene.caption}", "quiet")
        )
        match scene.result:
            case Annotation():
                results.show_annotation(screen, scene.result)
            case Verdict():
                results.show_verdict(screen, scene.result)
            case Preview():
                screen.table(json.loads(scene.result.body)["state"].items(), indent=2)
    screen.line()
    start = "`anvil-jev login` and `anvil-jev enable judge --allow-api`"
    then = "then see `anvil-jev ask --help`"
    screen.line(f"Those answers were scripted. To ask the real Jev, run {start}, {then}.")
