"""Ask TypeSafe's Jev typed questions. This package has every effect, and `core` every decision.

Each name is imported when first used, so a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.guards import Situation
    from core.guards.verdict import Verdict
    from core.history.record import Record
    from core.prd.assessment import Assessment
    from core.results.annotation import Annotation
    from core.results.audit import Audit
    from core.results.verification import Verification
    from shell.api.assess import assess
    from shell.api.audit import audit
    from shell.api.check import check
    from shell.api.latest import LatestAdvisor
    from shell.api.preview import Preview, preview
    from shell.api.run import run
    from shell.api.run_async import run_async
    from shell.api.verify import verify
    from shell.effects import Effects

__all__ = [
    "Annotation",
    "Assessment",
    "Audit",
    "Effects",
    "LatestAdvisor",
    "Preview",
    "Record",
    "Situation",
    "Verdict",
    "Verification",
    "assess",
    "audit",
    "check",
    "preview",
    "run",
    "run_async",
    "verify",
]

_HOMES = {
    "Annotation": "core.results.annotation",
    "Assessment": "core.prd.assessment",
    "Audit": "core.results.audit",
    "Effects": "shell.effects",
    "LatestAdvisor": "shell.api.latest",
    "Preview": "shell.api.preview",
    "Record": "core.history.record",
    "Situation": "core.guards",
    "Verdict": "core.guards.verdict",
    "Verification": "core.results.verification",
    "assess": "shell.api.assess",
    "audit": "shell.api.audit",
    "check": "shell.api.check",
    "preview": "shell.api.preview",
    "run": "shell.api.run",
    "run_async": "shell.api.run_async",
    "verify": "shell.api.verify",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'shell' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_HOMES[name]), name)
        return value
