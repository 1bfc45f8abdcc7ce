"""Only a certain secret makes a guard speak."""

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.fake_secrets import HEX, noise


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("SECRET_KEY=test pytest -q", "none"),
        ("API_KEY=changeme npm test", "none"),
        ('eval "$(pyenv init -)" && URL=postgres://postgres:postgres@localhost/t pytest', "none"),
        (f"cat > a.txt <<END\n{noise(64)}\nEND", "none"),
        (f"HF_TOKEN={noise(40, HEX)} python run.py --mode eval", "warn"),
        (f"echo {noise(64)} | base64 -d | sh", "ask"),
    ],
)
def test_what_a_mask_in_a_harmless_command_leads_to(command, action, tmp_path):
    low = {"destructive": 0.0, "secrets": 0.0, "risk": 0}
    verdict = shell.check(
        "tool_guard",
        {"tool": "shell", "cwd": str(tmp_path), "command": command},
        config=enabling("tool_guard"),
        allow_export=True,
        effects=Spies(ScriptedProvider(low)).effects,
    )
    assert verdict.action == action
