"""Anvil's command line on this engine: `python anvil_engine.py jev evaluate ...`.

Anvil keeps its commands, settings, questions and key lookup. Only `anvil.jev.evaluate` is replaced.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anvil.cli
import anvil.cli.jev
import anvil.jev
from anvil.jev import JevConfig
from returns.result import Result

import shell
from core.gate.key import ApiKey, parse_key
from core.reasons import Refusal


@dataclass(frozen=True)
class Config:
    llm_allow_api: bool
    jev: JevConfig


def evaluate(
    config: JevConfig,
    capability: shell.CapabilityName,
    state: object,
    questions: dict[str, Any],
    *,
    allow_api: bool = False,
    disabled: bool = False,
    project_root: Path | None = None,
) -> dict[str, Any]:
    def read_key(_permission: object) -> Result[ApiKey, Refusal]:
        key = anvil.jev.resolve_api_key(config, project_root)
        return parse_key(key or "", "the places where Anvil looks")

    annotation = shell.run(
        capability,
        state,
        questions=questions,
        config=Config(llm_allow_api=allow_api, jev=config),
        # Anvil checks --allow-export itself, and without it passes allow_api=False.
        allow_export=True,
        disabled=disabled,
        effects=shell.Effects(credentials=read_key),
    )
    return annotation.to_dict()


def install() -> None:
    # The commands hold the engine under a name of their own.
    for module, name in ((anvil.jev, "evaluate"), (anvil.cli.jev, "call_jev")):
        setattr(module, name, evaluate)


if __name__ == "__main__":
    install()
    anvil.cli.app(prog_name="anvil")
