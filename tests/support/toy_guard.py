"""A whole guard. tests/test_toy_guard.py copies it to core/guards, and names it in the catalog."""

from typing import Annotated, Literal

from msgspec import Meta

from core.guards.findings import Finding
from core.guards.guard import Guard, GuardSettings, Threshold, ToolPatterns, is_selected
from core.guards.tool_output import ToolOutput
from core.protocol.answers import noul_of
from core.protocol.questions import Noul, rubric_of

_RUBRIC = rubric_of({"rude": Noul(instructions="Is `text` rude?")})


class ToySettings(GuardSettings, frozen=True):
    on_failure: Literal["warn"] = "warn"
    rudeness: Threshold = 0.9
    patience: Annotated[int, Meta(ge=1, le=3)] = 3
    tools: ToolPatterns = ("web",)


def _judge(answers, settings, _repeats):
    if noul_of(answers, "rude") >= settings.rudeness:
        return Finding("withhold", "jev", "The page is rude.")
    return Finding("none", "jev", "Nothing was flagged.")


GUARD = Guard(
    purpose="Is a page rude?",
    sends="each page that is fetched",
    trigger="tool_output",
    settings_type=ToySettings,
    help={"rudeness": "Withhold a page this likely to be rude.", "patience": "Only for show."},
    thresholds=("rudeness",),
    selects=lambda tool, settings: is_selected(tool, settings.tools),
    input_type=ToolOutput,
    rubrics=(_RUBRIC,),
    prepare=lambda page, _, builder: builder.for_text({}, page.text, _RUBRIC),
    judge=_judge,
    on_failure={"warn": ("warn", "The page was not read.")},
)
