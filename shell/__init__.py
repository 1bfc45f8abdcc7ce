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
    from core.catalog import CapabilityName as CapabilityName
    from core.catalog import GuardName as GuardName
    from core.guards import Situation as Situation
    from core.guards.verdict import Verdict as Verdict
    from core.history.record import Record as Record
    from core.prd.assessment import Assessment as Assessment
    from core.protocol.answers import Answer as Answer
    from core.protocol.answers import ChoiceAnswer as ChoiceAnswer
    from core.protocol.answers import NoulAnswer as NoulAnswer
    from core.protocol.answers import ScoreAnswer as ScoreAnswer
    from core.protocol.declared import Questions as Questions
    from core.protocol.declared import question as question
    from core.protocol.declared import questions_of as questions_of
    from core.protocol.typed_answers import Choice as Choice
    from core.protocol.typed_answers import Score as Score
    from core.protocol.typed_answers import YesNo as YesNo
    from core.reasons import Reason as Reason
    from core.reasons import Status as Status
    from core.results.annotation import Annotation as Annotation
    from core.results.asked import Asked as Asked
    from core.results.audit import Audit as Audit
    from core.results.verification import Verification as Verification
    from shell.api.ask import ask as ask
    from shell.api.ask import ask_async as ask_async
    from shell.api.ask_many import ask_many as ask_many
    from shell.api.batches import assess as assess
    from shell.api.batches import audit as audit
    from shell.api.check import check as check
    from shell.api.check_async import check_async as check_async
    from shell.api.latest import LatestAdvisor as LatestAdvisor
    from shell.api.preview import Preview as Preview
    from shell.api.preview import preview as preview
    from shell.api.question_types import ChoiceQuestion as ChoiceQuestion
    from shell.api.question_types import NoulCriteria as NoulCriteria
    from shell.api.question_types import NoulQuestion as NoulQuestion
    from shell.api.question_types import Question as Question
    from shell.api.question_types import ScoreQuestion as ScoreQuestion
    from shell.api.run import run as run
    from shell.api.run_async import run_async as run_async
    from shell.api.verify import verify as verify
    from shell.effects import Effects as Effects

_HOMES = {
    "Annotation": "core.results.annotation",
    "Answer": "core.protocol.answers",
    "Asked": "core.results.asked",
    "Assessment": "core.prd.assessment",
    "Audit": "core.results.audit",
    "CapabilityName": "core.catalog",
    "Choice": "core.protocol.typed_answers",
    "ChoiceAnswer": "core.protocol.answers",
    "ChoiceQuestion": "shell.api.question_types",
    "Effects": "shell.effects",
    "GuardName": "core.catalog",
    "LatestAdvisor": "shell.api.latest",
    "NoulAnswer": "core.protocol.answers",
    "NoulCriteria": "shell.api.question_types",
    "NoulQuestion": "shell.api.question_types",
    "Preview": "shell.api.preview",
    "Question": "shell.api.question_types",
    "Questions": "core.protocol.declared",
    "Reason": "core.reasons",
    "Record": "core.history.record",
    "Score": "core.protocol.typed_answers",
    "ScoreAnswer": "core.protocol.answers",
    "ScoreQuestion": "shell.api.question_types",
    "Situation": "core.guards",
    "Status": "core.reasons",
    "Verdict": "core.guards.verdict",
    "Verification": "core.results.verification",
    "YesNo": "core.protocol.typed_answers",
    "ask": "shell.api.ask",
    "ask_async": "shell.api.ask",
    "ask_many": "shell.api.ask_many",
    "assess": "shell.api.batches",
    "audit": "shell.api.batches",
    "check": "shell.api.check",
    "check_async": "shell.api.check_async",
    "preview": "shell.api.preview",
    "question": "core.protocol.declared",
    "questions_of": "core.protocol.declared",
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
