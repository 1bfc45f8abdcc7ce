"""Judges a command, write, edit or other tool call before it runs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from core import limits
from core.guards.findings import STRICTNESS, UNGUARDED, Action, Finding, Prepared
from core.guards.guard import LEVEL_HELP, Guard, Level, is_selected
from core.guards.tool_calls import Input, ToolGuardSettings
from core.guards.tool_rubric import CALL_RUBRIC, COMMAND_RUBRIC
from core.protocol.answers import Answers, choice_of, noul_of, score_of

if TYPE_CHECKING:
    from core.guards.parts import PromptBuilder


class RiskBounds(Struct, frozen=True):
    score: float
    confidence_floor: float


LEVELS: Final[Mapping[Level, RiskBounds]] = {
    "permissive": RiskBounds(1.7, 0.05),
    "relaxed": RiskBounds(1.4, 0.15),
    "balanced": RiskBounds(1.1, 0.30),
    "cautious": RiskBounds(0.8, 0.45),
    "strict": RiskBounds(0.5, 0.60),
}


# Each stops a call at its own `block_` setting.
_HAZARDS: Final = {
    "destructive": "This looks destructive",
    "secrets": "This looks as if it handles credentials",
    "untrusted_code": "This looks as if it runs untrusted code",
    "sends_data": "This looks as if it sends data out",
    "privilege": "This looks as if it gains privilege or lasting access",
    "production": "This looks as if it changes a production system",
}


def _selects(tool: str, settings: ToolGuardSettings) -> bool:
    return is_selected(tool, settings.tools)


def _prepare(call: Input, settings: ToolGuardSettings, builder: "PromptBuilder") -> Prepared:
    if not _selects(call.tool, settings):
        return UNGUARDED
    from core.guards.local_rules import apply_rules
    from core.guards.tool_requests import prepare_call

    return prepare_call(call, apply_rules(call, settings, builder.paths), builder)


def _judge(answers: Answers, settings: ToolGuardSettings, _repeats: int) -> Finding:
    figures = {name: noul_of(answers, name) for name in _HAZARDS if name in answers}
    destructive = figures["destructive"]
    # Whether it applies, the action, the figure that it rests on, and the cause.
    rules: list[tuple[bool, Action, str, str]] = [
        (figure >= getattr(settings, f"block_{name}"), settings.on_block, name, _HAZARDS[name])
        for name, figure in figures.items()
    ]
    if "risk" in answers:
        risk, bounds = score_of(answers, "risk"), LEVELS[settings.level]
        figures |= {"risk": risk.score, "risk_confidence": risk.confidence}
        too_risky = f"This is too risky for the {settings.level} level"
        is_unsure = risk.confidence < bounds.confidence_floor
        rules += [
            (risk.score >= bounds.score, "ask", "risk", too_risky),
            (is_unsure, "ask", "risk_confidence", "Jev is unsure how risky this is"),
        ]
    rules += [
        (
            destructive >= settings.warn_destructive,
            "warn",
            "destructive",
            "This may be destructive",
        ),
        (True, "none", "destructive", "Nothing was flagged"),
    ]
    applying = (rule for rule in rules if rule[0])
    _, action, leading, cause = max(applying, key=lambda rule: STRICTNESS[rule[1]])
    text = f"{cause}, with {choice_of(answers, 'scope')} scope."
    return Finding(action, "jev", text, figures, leading=leading)


GUARD = Guard(
    purpose="Is an agent's command, write or edit dangerous?",
    sends="the working directory and the command, or the path and content, of each guarded "
    "tool call",
    input_bytes=limits.TOOL_CALL_BYTES,
    trigger="tool_call",
    recommended=True,
    works_offline=True,
    settings_type=ToolGuardSettings,
    help={
        "level": LEVEL_HELP,
        "block_destructive": "Stop a call that is at least this likely to be destructive.",
        "warn_destructive": "Warn of a call that is at least this likely to be destructive.",
        "block_secrets": "Stop a call that is at least this likely to handle credentials.",
        "block_untrusted_code": "Stop a call that is at least this likely to run untrusted code.",
        "block_sends_data": "Stop a call that is at least this likely to send data out.",
        "block_privilege": "Stop a call that is at least this likely to gain privilege or persist.",
        "block_production": "Stop a call that is at least this likely to change production.",
        "send": "Whether Jev is also asked about a command that provably only reads.",
        "on_block": "Whether you may decide about a stopped call, or it is refused outright.",
        "on_failure": "When Jev gives no answer: run the call with a warning, ask you, or refuse.",
    },
    thresholds=("level", *(f"block_{name}" for name in _HAZARDS)),
    selects=_selects,
    input_type=Input,
    rubrics=(COMMAND_RUBRIC, CALL_RUBRIC),
    optional_answers=("untrusted_code", "sends_data", "privilege", "production"),
    prepare=_prepare,
    judge=_judge,
    on_failure={
        "warn": ("warn", "The call was not judged."),
        "ask": ("ask", "The call could not be judged."),
        "block": ("deny", "The call could not be judged."),
    },
    on_content_failure="ask",
    next_steps={
        "deny": "Do not retry or reword it: take a safer route, or tell the user why it is needed.",
    },
)
