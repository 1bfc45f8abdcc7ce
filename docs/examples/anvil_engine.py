"""Anvil's command line on this engine: `python anvil_engine.py jev evaluate ...`.

Anvil keeps its commands, settings, questions and key lookup. Only `anvil.jev.evaluate` is replaced.
"""

from types import SimpleNamespace

import anvil.cli
import anvil.cli.jev
import anvil.jev

import shell
from core.gate.key import parse_key


def evaluate(
    config, capability, state, questions, *, allow_api=False, disabled=False, project_root=None
):
    def read_key(_permission):
        key = anvil.jev.resolve_api_key(config, project_root)
        return parse_key(key or "", "the places where Anvil looks")

    annotation = shell.run(
        capability,
        state,
        questions=questions,
        config=SimpleNamespace(llm_allow_api=allow_api, jev=config),
        # Anvil checks --allow-export itself, and without it passes allow_api=False.
        allow_export=True,
        disabled=disabled,
        effects=shell.Effects(credentials=read_key),
    )
    return annotation.to_dict()


def install():
    # The commands hold the engine under a name of their own.
    anvil.jev.evaluate = anvil.cli.jev.call_jev = evaluate


if __name__ == "__main__":
    install()
    anvil.cli.app(prog_name="anvil")
