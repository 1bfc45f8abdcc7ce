"""An application's environment: frameworks and type checkers that are not our dependencies."""

import tomllib

from tests.support.cli import ROOT
from tests.support.environments import environment_or_skip

PINS = (
    "attrs==26.2.0",
    "fastapi==0.170.12",
    "mypy==2.5.0",
    "openai-agents==0.30.0",
    "pydantic-ai-slim==2.85.0",
    # The extra brings Node.js as a wheel, so that nothing is downloaded when it runs.
    "pyright[nodejs]==1.1.414",
)
# So that the environment has this checkout as it is now, and as a package that it installed.
WITH_US = {"PYTHONPATH": str(ROOT)}


def application_python(pins=PINS):
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return environment_or_skip(*pins, *ours) / "bin" / "python"
