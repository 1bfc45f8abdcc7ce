import pytest

from core.guards.injection_screen import InjectionScreenSettings, is_screened
from core.hosts import judge_tool


@pytest.mark.parametrize(
    ("server", "screened"),
    [
        ("anvil-jev-0123abcd", False),
        ("anvil_jev_0123abcd", False),
        ("anvil-jev", False),
        ("anvil_jev", False),
        ("anvil-jev-docs", True),
        ("anvil-jev-0123abcd0", True),
        ("my-anvil-jev-0123abcd", True),
    ],
)
def test_only_the_judge_tool_of_a_server_named_like_ours_goes_unscreened(server, screened):
    every_tool = InjectionScreenSettings(tools=("*",))
    assert is_screened(f"mcp__{server}__{judge_tool.NAME}", every_tool) == screened
    assert is_screened(f"mcp__{server}__search", every_tool)
