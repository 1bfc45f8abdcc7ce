"""Ask TypeSafe's Jev typed questions. This package has every effect, and `core` every decision.

Each name is imported when first used, so a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import core

if getattr(core, "DISTRIBUTION", None) != "anvil-jev":
    raise ImportError(
        "anvil-jev's `shell` needs its own package `core`, but here that name is taken by "
        f"{getattr(core, '__file__', None) or core}. Rename that one, or move it inside a package "
        "of yours. Or leave `shell` unimported and call the command `anvil-jev bridge`, which "
        "works beside any `core`.",
        name="core",
    )

if TYPE_CHECKING:
    from core.guards import Situation as Situation
    from core.guards.verdict import Verdict as Verdict
    from core.history.record import Record as Record
    from core.prd.assessment import Assessment as Assessment
    from core.protocol.declared import Questions as Questions
    from core.protocol.declared import question as question
    from core.protocol.typed_answers import Choice as Choice
    from core.protocol.typed_answers import Score as Score
    from core.protocol.typed_answers import YesNo as YesNo
    from core.results.annotation import Annotation as Annotation
    from core.results.asked import Asked as Asked
    from core.results.audit import Audit as Audit
    from core.results.verification import Verification as Verification
    from shell.api.batches import assess as assess
    from shell.api.batches import audit as audit
    from shell.api.check import check as check
    from shell.api.latest import LatestAdvisor as LatestAdvisor
    from shell.api.preview import Preview as Preview
    from shell.api.preview import preview as preview
    from shell.api.run import run as run
    from shell.api.run_async import run_async as run_async
    from shell.api.verify import verify as verify
    from shell.effects import Effects as Effects

_HOMES = {
    "Annotation": "core.results.annotation",
    "Asked": "core.results.asked",
    "Choice": "core.protocol.typed_answers",
    "Questions": "core.protocol.declared",
    "Score": "core.protocol.typed_answers",
    "YesNo": "core.protocol.typed_answers",
    "question": "core.protocol.declared",
    "Assessment": "core.prd.assessment",
    "Audit": "core.results.audit",
    "Effects": "shell.effects",
    "LatestAdvisor": "shell.api.latest",
    "Preview": "shell.api.preview",
    "Record": "core.history.record",
    "Situation": "core.guards",
    "Verdict": "core.guards.verdict",
    "Verification": "core.results.verification",
    "assess": "shell.api.batches",
    "audit": "shell.api.batches",
    "check": "shell.api.check",
    "preview": "shell.api.preview",
    "run": "shell.api.run",
    "run_async": "shell.api.run_async",
    "verify": "shell.api.verify",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'shell' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_HOMES[name]), name)
        return value
